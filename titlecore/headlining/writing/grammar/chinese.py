"""Chinese: a headline is whole clauses less their times, places and ranks, or the topic of a study."""

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.grammar.cuts import (
    COMPLETES,
    OPEN,
    PHRASE,
    REOPENS,
    ROUGH,
    Classes,
    Cuts,
    WordClasses,
)
from titlecore.kernels.jit import Array

_CLASSES = WordClasses(
    reports="""表示 称 说 指出 强调 认为 宣布 显示 表明 发现 透露 报道 报导 获悉 介绍 消息 证实 通报 了解
        了解到 坦言 直言 如下 包括 提到 提醒 看 来看 来说 而言 为例 -表明 -显示""",
    fronted="""为 为了 为使 随着 由于 如果 若 虽然 虽 在 据 据悉 通过 针对 当 因 因为 尽管 应 根据 继 自
        从 截至 截止 经过 经 受 作为 对于 关于 除了 除 按照 结合 基于 利用 采用 运用 应用 以 面对 不仅
        不但 只要 只有 无论 即使 不管 鉴于 围绕 借助""",
    trailing="""时 后 中 下 来 前 上 方面 以来 之后 之际 期间 以后 同时 之前 之下 -基础上 余 之余 外 以外
        里 内 的""",
    conjunction="""并 并且 但 但是 而 而且 同时 且 然后 因此 所以 从而 进而 以及 及 和 与 或 其中 此外
        另外 不过 然而 最后 首先 其次 更 也 还 又""",
    resumes="就 就是 是 才 却 则 都 便 都是 正是 才能 均",
    also="并 并且",
    anaphor="""他 她 它 其 该 这 此 这些 这个 这是 这一 他们 她们 其中 上述 双方 这样 那 这种 这次 此次
        我 我们 本次 该- 这- 以此 对此 为此""",
    paper="本文 文章 该文 本研究 笔者 作者 文中 目的 论文 主要 重点 着重 详细 简要",
    studies="""研究 分析 探讨 介绍 提出 讨论 阐述 综述 论述 建立 设计 考察 评述 总结 给出 研制 开发 观察
        评价 比较 探索 探究 概述 叙述 测定 构建 描述 了解 调查 回顾 阐明 计算 模拟 实现 制备 合成 探析
        剖析 报道 分析研究 研究-""",
    done="了",
    regarding="对 就",
    carries="进行 作 做 作出 做出 开展 加以",
    one="一种 一个 一类 一套",
    rank="""-主席 -总理 -总统 -首相 -委员长 -书记 -部长 -外长 -国王 -市长 -县长 -院长 -议长 -秘书长 -主任
        -董事长 -总裁 -发言人""",
    time="""今天 今日 昨天 昨日 近日 日前 目前 当天 当日 上午 下午 晚 晚间 晚上 凌晨 中午 傍晚 早上 今 昨
        今早 今晚 昨晚 稍早 近期 最近 当地 时间 日晚 近年来 近年""",
    unit="年 月 日 号 时 点 分 日晚",
    local="当地",
    clock="时间",
    ties="""于 在 从 至 到 截至 截止 自 比 较 的 起 前 后 以来 电 和 与 及 为 是 止 间 内 底 初 份 讯 之
        第 上半年 下半年 等""",
    at="在",
    building="-大会堂 -宾馆",
    on="于",
    particle="的 了 着 过 地 得 之 等 们",
    negation="""不- 没- 未 未能 未- 无 无法 无需 非 并非 否认 别 勿 -不 -未 -没 -无 -没有 拒绝 禁止 反对
        难以 严禁 唔 冇""",
    positive="不断 不仅 不但 不少 不同 不过 未来 不久 不锈钢 不管",
    doubt="""如果 若 假如 倘若 除非 否认 是否 传 网传 传闻 谣传 传言 谣言 辟谣 涉嫌 疑似 一旦 只要 要求
        呼吁 认为 希望 建议 质疑 指控 声称 主张 担心""",
    refutes="否认 不实 谣言 辟谣 假消息",
)


def mark(cuts: Cuts) -> None:
    text = cuts.text
    word = _CLASSES.of(text)
    previous, following = text.previous, text.next
    word |= _parts_of_speech(cuts)
    single = (text.widths == 1) & (text.shapes & marks.IDEOGRAPH > 0)
    function = word["particle"] | word["conjunction"] | word["ties"] | word["regarding"]
    function |= word["unit"] | word["time"]
    # A name that the dictionary lacks falls apart into single characters.
    stray = single & ~function & ~word["reports"] & ~word["preposition"] & ~word["adverb"]
    cuts.bound |= (text.before == 0) & (
        stray & previous(stray | word["name"]) | word["name"] & previous(stray | word["name"])
    )
    cuts.bound |= (text.before == 0) & word["measure"] & previous(word["numeral"])
    cuts.bound |= ((text.before == marks.OTHER) | (text.before == marks.DOT)) & ~text.first

    opening = text.latest(text.opens_clause)
    lead = np.minimum(opening + word["paper"][opening], text.earliest(text.closes_clause))
    studied = text.since(word["studies"] & following(word["done"]) | word["carries"], text.opens_clause)
    bare_date = word["unit"] & previous(word["numeral"]) & ~text.since(word["verb"], text.opens_clause)
    dangling = word["fronted"][lead] & ~studied | word["reports"] | word["trailing"] | word["time"]
    dangling |= bare_date | following(word["resumes"])
    cuts.effects[text.opens_clause] = REOPENS
    cuts.tolls[text.opens_clause & ~text.first] = 0.15
    cuts.effects[(word["verb"] | word["adjective"] & text.closes_clause) & ~text.held] = COMPLETES
    cuts.allow_end(text.closes_clause & ~dangling & ~text.last, 0.1)
    cuts.allow_end(text.closes_clause & ~dangling & ~text.last, 1.0, OPEN)
    cuts.allow_end(following(word["also"] & following(word["verb"] | word["preposition"])) & ~dangling, 0.4)
    cuts.end[:, text.complete & (word["reports"] | (text.after & marks.COLON > 0))] = 2
    cuts.end[OPEN, text.complete] += 0.4
    cuts.end += 1.5 * ((function | word["preposition"] | word["adverb"]) & ~text.closes_clause)

    dated, date_ends = _dates(cuts, word)
    _starts(cuts, word, stray, dated, date_ends)
    _topics(cuts, word)
    _skips(cuts, word, stray, dated, date_ends)
    cuts.keep_with(word["negation"] & ~word["positive"], text.opens_clause, text.closes_clause)
    cuts.keep_with(word["doubt"], text.first, None)
    cuts.keep_with(word["refutes"], None, text.last)
    cuts.drop_asides()
    cuts.drop_dateline()


def _parts_of_speech(cuts: Cuts) -> Classes:
    """From the dictionary's tags. With a dictionary that has none, every word may be the verb."""
    segmenter, text = cuts.text.words.segmenter, cuts.text
    tags = np.where(text.entries >= 0, segmenter.word_tags[text.entries], -1)
    classes = {
        "verb": ("v", "vd", "vn", "vg", "l", "i", ""),
        "predicate": ("v", "vd"),
        "adjective": ("a", "ad", "z"),
        "adverb": ("d", "ad"),
        "preposition": ("p",),
        "name": ("nr", "nrt", "nrfg"),
        "place": ("ns", "nt", "s"),
        "numeral": ("m",),
        "measure": ("q", "m"),
    }
    found = {
        name: np.array([*(tag in own for tag in segmenter.tag_names), False])[tags]
        for name, own in classes.items()
    }
    found["numeral"] |= text.shapes & marks.NUMBER > 0
    return found


def _dates(cuts: Cuts, word: Classes) -> tuple[Array, Array]:
    """The first words of the dates that nothing else depends on, and by word the last word of its date."""
    text = cuts.text
    previous, following = text.previous, text.next
    number = text.shapes & marks.NUMBER > 0
    part = word["time"] | number & following(word["unit"]) | word["unit"] & previous(number | word["time"])
    part &= ~(word["local"] & ~following(word["clock"])) & ~(word["clock"] & ~previous(word["local"]))
    joined = part & previous(part) & ~cuts.broken
    ends = text.earliest(~following(joined))
    free = ~following(
        (word["ties"] & ~word["at"] | word["numeral"] | word["measure"]) & ~text.opens_clause
        | (text.before & (marks.DASH | marks.LIST) > 0)
    )
    # A year alone is part of what happened, as in "the 2024 budget".
    day = ~(word["unit"] & (previous(text.widths) == 4))
    return part & ~joined & (free & day)[ends] & (text.before & (marks.DASH | marks.LIST) == 0), ends


def _starts(cuts: Cuts, word: Classes, stray: Array, dated: Array, date_ends: Array) -> None:
    text = cuts.text
    previous = text.previous
    subjectless = (
        word["predicate"] | word["adverb"] | word["preposition"] | word["conjunction"] | word["fronted"]
    )
    cuts.allow_start(text.opens_clause & ~subjectless, 0.15)
    cuts.allow_start(text.opens_clause, 1.2)
    linked = previous(text.opens_clause & word["conjunction"] & (text.widths > 1))
    cuts.allow_start(linked & ~subjectless, 0.3)
    reported = previous(word["reports"] & (text.widths > 1)) & ~word["particle"] & ~word["trailing"]
    cuts.allow_start(reported & ~subjectless & text.until(word["predicate"], text.closes_clause), 0.7)
    ranked = previous(word["rank"]) & (word["name"] | stray & text.next(stray | word["name"])) & ~cuts.broken
    ends_subject = word["predicate"] | word["preposition"] | word["conjunction"] | word["particle"]
    cuts.allow_start(ranked & ~text.since(ends_subject, text.opens_clause), 0.2)
    resumed = np.flatnonzero(dated & (cuts.start < ROUGH) & ~text.last[date_ends])
    after = date_ends[resumed] + 1
    cuts.start[after] = np.minimum(cuts.start[after], cuts.start[resumed] + 0.8 * subjectless[after])
    cuts.start += 0.8 * (word["anaphor"] | word["conjunction"] | word["paper"]) + 2.0 * word["particle"]
    cuts.start += 1.0 * (previous(word["preposition"]) & ~text.opens_clause)


def _topics(cuts: Cuts, word: Classes) -> None:
    """The X of "分析了X" and of "对X进行了研究", which is how a paper is titled."""
    text = cuts.text
    previous, following = text.previous, text.next
    opens = text.opens_clause | previous(
        word["paper"] | word["also"] | word["adverb"] | word["fronted"] & (text.widths == 1)
    )
    studied = word["studies"] & (opens | following(word["done"]))
    lead = studied & ~following(word["done"]) | word["done"] & previous(studied)
    lead |= word["one"] & previous(lead)
    carried = word["carries"] & text.since(word["regarding"], text.opens_clause)
    regarded = word["regarding"] & text.until(carried, text.closes_clause)
    noun = (
        ~word["particle"] & ~word["conjunction"] & ~word["studies"] & ~word["trailing"] & ~text.opens_clause
    )
    cuts.allow_start(previous(lead) & noun & ~text.until(carried, text.closes_clause), 0.3, PHRASE)
    cuts.allow_start(previous(regarded) & noun, 0.3, PHRASE)
    cuts.start += 0.8 * (word["anaphor"] & (cuts.states == PHRASE))
    inside = text.since(carried, text.opens_clause) | carried
    cuts.end[PHRASE, inside] = ROUGH
    cuts.allow_end(text.closes_clause & ~inside & ~(word["trailing"] & ~text.last), 0.0, PHRASE)
    cuts.allow_end(following(carried) & ~word["adverb"], 0.1, PHRASE)
    cuts.allow_end(following(word["also"]) & ~inside, 0.3, PHRASE)


def _skips(cuts: Cuts, word: Classes, stray: Array, dated: Array, date_ends: Array) -> None:
    text = cuts.text
    previous, following = text.previous, text.next
    governed = previous(word["ties"] | word["preposition"]) & ~text.opens_clause
    cuts.allow_skip(dated & ~governed, date_ends, 0.0)
    before_verb = following(following(word["predicate"] | word["at"])[date_ends])
    cuts.allow_skip(word["on"] & following(dated) & before_verb, following(date_ends), 0.1)
    # "在北京会见": a place between the subject and its verb.
    acts = word["predicate"] & (text.widths > 1) | word["preposition"]
    place_ends = text.earliest(~following((word["place"] | word["building"]) & ~cuts.broken))
    placed = word["at"] & following(word["place"]) & ~text.opens_clause & (place_ends - text.index <= 3)
    placed &= (following(acts) & ~text.closes_clause & ~following(following(word["particle"])))[place_ends]
    cuts.allow_skip(placed & ~text.since(word["predicate"], text.opens_clause), place_ends, 0.2)
    # "英国首相苏纳克宣布": the name after a rank.
    name_ends = text.earliest(~following((word["name"] | stray) & ~cuts.broken))
    named = previous(word["rank"]) & (word["name"] | stray) & ~cuts.broken
    name_is_whole = (following(dated | acts | word["reports"]) | text.closes_clause)[name_ends]
    cuts.allow_skip(named & name_is_whole, name_ends, 0.4)
    # A clause with no subject of its own, between two others.
    clause_ends = text.earliest(text.closes_clause)
    aside = text.opens_clause & (word["predicate"] | word["adverb"] | word["fronted"])
    cuts.allow_skip(aside & ~word["reports"][clause_ends], clause_ends, 0.8)
