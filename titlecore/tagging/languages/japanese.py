"""The profile of Japanese."""

import importlib.metadata

from titlecore.tagging.languages.profile import (
    Characters,
    Dialogue,
    KindWords,
    Language,
    Marks,
    OtherNames,
    Writing,
)
from titlecore.text import characters
from titlecore.text.dictionary import Dictionary

# SudachiDict gives no frequencies, so a part of speech stands for one. The commoner of two homographs wins.
_FREQUENCIES = {
    "助詞-格助詞": 30_000,
    "助詞-係助詞": 20_000,
    "助詞": 9000,
    "助動詞": 9500,
    "連体詞": 3000,
    "接続詞": 3000,
    "代名詞": 2500,
    "動詞-非自立可能": 1000,
    "名詞-普通名詞": 300,
    "接尾辞": 200,
    "形状詞": 100,
    "副詞": 90,
    "動詞": 60,
    "形容詞": 60,
    "名詞-固有名詞": 10,
}
_FUNCTION_WORD = 1000  # The least frequency of one.
_SHORTEST_IN_HIRAGANA = 4


def _sudachi_words() -> Dictionary:
    """A short word in hiragana would mostly match a particle and the start of the next word."""
    import regex
    import sudachipy

    sudachi, words = sudachipy.Dictionary(dict="small"), Dictionary([], [], [])
    is_native = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+").fullmatch
    is_hiragana = regex.compile(r"\p{Hiragana}+").fullmatch
    for word, (major, minor, detail, *_) in sorted(
        {(e.surface(), e.part_of_speech()) for e in sudachi.entries()}
    ):
        frequency = _FREQUENCIES.get(f"{major}-{minor}") or _FREQUENCIES.get(major, 1)
        is_stray = frequency < _FUNCTION_WORD and len(word) < _SHORTEST_IN_HIRAGANA and is_hiragana(word)
        if is_native(word) and not is_stray:
            words.words.append(word)
            words.frequencies.append(frequency)
            words.tags.append(f"{major}-{minor}-{detail}")
    return words


_WRITING = Writing(
    dictionary=_sudachi_words,
    variants=lambda: characters.shinjitai() | {"、": ",", "〜": "~", "〟": "〞"},
    edition=lambda: f"{characters.opencc_version()}-{importlib.metadata.version('sudachidict-small')}",
    syllabaries=(r"\p{Hiragana}", r"[\p{Katakana}ーｰ]"),
)
_MARKS = Marks(
    titles=("『』", "﹃﹄"),
    # Writers on art put titles in 《》, and others put readings or quoted documents there.
    quotations=("「」", "“”", '""', "‘’", "﹁﹂", "〝〞", "《》", "〈〉"),
    brackets={
        **dict.fromkeys(("«»", "≪≫"), (0.0, -1.0, -3.0)),
        **dict.fromkeys(("<>", "‹›"), (-1.0, -4.0, -4.0)),
        **dict.fromkeys(("【】", "〖〗"), (-2.0, -12.0, -12.0)),
    },
    quoted_beside_titles=-1.0,
    comma="、",
)
_DIALOGUE = Dialogue(
    nests=True,
    spoken=r"(?s).*[ぁ-ん。!?…]$",
    in_a_sentence=r"(?s).*(?:[はがをのにでもと,]|映画|小説|番組|ドラマ|アニメ|作|曲|書|盤|版)$",
    reading="[一-鿿々]《[ぁ-んー]+》",  # As in the Aozora library's texts.
    speech="(?:など)?と,?(?:述べ|語[っりる]|話[しす]|言[っいう]|答え|[呼よ][ばぶん]|叫[んび]|思(?:[っう]|い[,ま])|発言|コメント|主張|強調)",
    # As in 『見出し』。朝日新聞、2016年7月20日。
    source=r"(?:。| *[—–-]+)[^。『』\n]{0,40}\d{4}年\d{1,2}月\d{1,2}日"
    r"(?:\([^()]{0,20}\)|更新|閲覧)? *(?:[。『\n\u2029]|$)",
)
_CHARACTERS = Characters(
    list_joiners=",とやび·/ ",
    title_joints=":—―-–~( ",
    possessive="の",
    copula="は",
    and_other="等",
    sequel_starts="0123456789ⅱⅲⅳi二三四五第続前後外",
    law_ends="法例約案則令綱",
    periodical_ends="聞報刊誌紙",
    newspaper="紙",
)
_OTHER_NAMES = OtherNames(
    translated_as="(?:原|邦|英|仏|独|旧|改|別)題|日本語題|英語題",
    also_named="別名|通称|略称",
    hereafter="以下,?",
    in_every_label="題名称下",
    named_as="は?",
    in_a_language="(?:英|仏|独|伊|露|西|中|韓|[ァ-ヴー]+|[一-鿿]{1,2})語?(?:原?題|名)?",
    no_name="不明|未定|同じ",
    related_work="前作|続編|原作|第[1一]作",
)

_CUE_WORDS = {
    "screen": """映画 新作映画 短編映画 長編映画 アニメ映画 邦画 洋画 ドラマ テレビドラマ 連続ドラマ
        大河ドラマ 連続テレビ小説 時代劇 アニメ テレビアニメ 特撮 劇場版 番組 テレビ番組 ラジオ番組
        バラエティ バラエティー ドキュメンタリー ワイドショー 特番 続編 dvd ova""",
    "book": """本 書 著書 著作 著 自著 書籍 書物 単行本 文庫 新書 小説 長編 短編 短編集 中編 漫画 マンガ
        コミック 絵本 童話 詩 詩集 歌集 句集 随筆 随筆集 エッセイ 自伝 伝記 評伝 回想録 回顧録 論文 評論
        記事 史書 歴史書 文献 史料 写本 写真集 画集 辞典 事典 教科書 ライトノベル 叙事詩 物語""",
    "music": """曲 楽曲 新曲 名曲 歌 歌曲 シングル アルバム 主題歌 挿入歌 テーマ曲 テーマソング ヒット曲
        デビュー曲 収録曲 童謡 民謡 唱歌 交響曲 協奏曲 組曲 序曲 交響詩 ソナタ cd""",
    "game": "ゲーム ソフト ゲームソフト オンラインゲーム rpg",
    "stage": """舞台 戯曲 演劇 劇 喜劇 悲劇 ミュージカル オペラ 歌劇 バレエ 歌舞伎 浄瑠璃 狂言 謡曲 落語
        演目 絵 絵画 油彩画 壁画 版画 肖像画 風景画 屏風 連作 彫刻""",
    "work": """作品 作 新作 代表作 傑作 名作 大作 処女作 デビュー作 遺作 原作 前作 本作 次作 受賞作
        シリーズ 三部作 同名""",
    "measure": "第1作 第2作 作目 第1話 第1巻 第1期 第2期 全巻 巻",
    "periodical": """新聞 日報 新報 民報 時報 タイムズ タイムス ポスト トリビューン ジャーナル ヘラルド
        ガーディアン ニッポン 報知 スポニチ 日刊スポーツ サンケイスポーツ デイリースポーツ 中日スポーツ""",
    "press": """紙 誌 雑誌 週刊誌 月刊誌 機関紙 機関誌 同人誌 文芸誌 日刊紙 地元紙 週刊 月刊 日刊 朝刊
        夕刊 電子版""",
    "making": """主演 監督 出演 脚本 演出 撮影 作曲 作詞 執筆 著し 書い 書き 描い 描き 描か 翻訳 編纂 制作
        製作 収録 映画化 ドラマ化 アニメ化 演奏 歌っ 歌う 司会 手がけ 手掛け""",
    "release": """公開 上映 放送 放映 配信 出版 刊行 発行 発売 発表 連載 掲載 創刊 休刊 初演 上演 公演
        リリース 出品 興行収入 視聴率 登場 主人公 最終回 初版 所収""",
    "enjoying": "読ん 読む 読み 観た 観て 見た 聴い 聴く 鑑賞 愛読 好き おすすめ",
    "reporting": """によると によれば に拠れば 報じ 報道 伝え 取材 インタビュー 社説 記者 記述 記載 記さ 記し
        引用""",
    "naming": "題し 題する 題名 タイトル 原題 邦題 改題 という 名付け 命名",
    "creator": "作家 作者 著者 小説家 漫画家 詩人 画家 作曲家 歌手 俳優 女優 声優 劇作家 タレント",
    "show": """コンサート ライブ ツアー リサイタル フェスティバル フェス 音楽祭 映画祭 芸術祭 展覧会 個展
        特別展 企画展 授賞式""",
    "event": """イベント 大会 会議 シンポジウム 祭 祭り 式典 選手権 リーグ 博覧会 事件 運動 作戦 キャンペーン
        開催 主催 参加""",
    "award": "賞 大賞 勲章 称号 受賞",
    "group": """バンド グループ ユニット 劇団 チーム 会社 企業 社 ブランド 協会 団体 組織 委員会 政党 党 店
        ホテル 大学 学校 病院 銀行 号 艦 列車 特急 新幹線 台風 探査機""",
    "agency": """新聞社 通信 通信社 放送局 テレビ局 ロイター 共同通信 時事通信 新華社 nhk bbc cnn afp tbs
        フジテレビ 日本テレビ テレビ朝日""",
    "outlet": "サイト ウェブサイト ブログ アプリ サービス システム 商品 製品 機能 技術 オンライン",
    "role": """役 演じ キャラクター 人物 愛称 あだ名 異名 通称 略称 芸名 別名 名称 呼ば 呼ぶ 呼ん 称さ 称し
        いわゆる""",
    "speech": """述べ 語っ 語り 話し 言っ 言わ 答え 発言 コメント 説明 指摘 主張 批判 評し 評さ として とし
        言葉 台詞 意味 表現 表記""",
    "policy": "計画 政策 構想 事業 プロジェクト 戦略 制度 方針 原則 理論 概念 主義 問題",
    "law": """法 法律 法案 条例 憲法 条約 協定 宣言 声明 規則 規程 要綱 大綱 指針 ガイドライン 報告書 白書
        勅令 令""",
    "chat": "私 僕 俺 です ます ですね かな よね 笑",
    "list": ", と や および 及び または など 等 ほか はじめ",
}

_NOUNS_BEFORE = {
    "book": """本 書 著書 著作 著 自著 主著 共著 書籍 書物 単行本 新書 小説 長編 短編 中編 短編集 漫画 マンガ
        コミック 絵本 童話 詩 詩集 歌集 句集 随筆 随筆集 エッセイ 自伝 伝記 評伝 回想録 回顧録 手記 日記 論文
        評論 論考 記事 コラム 文献 史料 写真集 画集 辞典 事典 ライトノベル 物語 説話集 作品集 紀行 地誌""",
    "film": "映画 映画作品 劇場版 邦画 洋画 監督作 監督作品 劇場アニメ",
    "tv": """ドラマ 番組 テレビアニメ tvアニメ 連続テレビ小説 朝ドラ テレビシリーズ 特番 バラエティ
        バラエティー ワイドショー""",
    "music": """曲 歌 シングル アルバム ソング 童謡 民謡 交響詩 ソナタ カンタータ cd レコード バラード""",
    "game": "ゲーム ゲームソフト 用ソフト rpg",
    "stage": "舞台 戯曲 劇 ミュージカル オペラ オペレッタ バレエ 歌舞伎 浄瑠璃 狂言 謡曲 能 落語 演目 芝居",
    "art": "絵 絵画 油彩 油彩画 油絵 壁画 版画 肖像画 風景画 祭壇画 日本画 浮世絵 屏風 絵巻 彫刻 像",
    "periodical": "紙 誌 新聞 機関紙 会報 広報",
    "law": "法律 条例 法案 条約",
    "film tv": "アニメ アニメーション 特撮 ドキュメンタリー 時代劇",
    "": "日本 基本 資本 脚本 熊本 山本 松本 秘書 文書 可能 機能 性能 手紙 表紙 用紙 和歌 短歌 想像 映像 画像",
}
_NOUNS_AFTER = {
    "book": "という本 という小説 という書 という論文 という著 などの著 などの小説 などの史書 などの文献",
    "film": "という映画 などの映画",
    "tv": "という番組 というドラマ などの番組 などのドラマ",
    "music": "という曲 という歌 などの曲 などのヒット曲 などの楽曲",
    "game": "というゲーム などのゲーム",
    "stage": "という戯曲 という芝居",
    "art": "という絵 などの絵",
    "periodical": "誌 紙 誌上 紙上 という雑誌 などの雑誌 電子版 朝刊 夕刊 編集部 編集長 創刊号",
}
_ENDINGS = {
    "book": "全集 詩集 歌集 文集 選集 辞典 事典 辞書 年鑑 図鑑 入門 概論 風土記 日記 書紀 実録 図会 福音書",
    "film": "劇場版 movie",
    "music": "交響曲 協奏曲 組曲 序曲 行進曲 四重奏曲 ソナタ 音頭",
    "art": "屏風 絵巻 の肖像 自画像",
    "periodical": """新聞 日報 新報 民報 時報 タイムズ タイムス トリビューン ジャーナル ヘラルド マガジン 雑誌
        評論 公論 月報""",
    "law": "条例 法案 憲法 条約 協定 議定書 基本法 措置法 白書",
}
_HINTS_BEFORE = {
    "book": "書いた 著した 執筆した 編纂した 出版した 刊行した 刊行された 出版された 編 訳 書かれた 成立した",
    "film": "公開の 公開された 監督の 監督した",
    "film tv": "主演の 主演した 出演した",
    "tv": "放送の 放送された 系 系列 テレビ テレビの nhk nhkの ラジオ",
    "music": "作曲した 歌った 歌う 作曲の",
    "stage": "上演された 初演された 公演",
    "art": "描いた 描かれた 出品した",
}
_HINTS_AFTER = {
    "book": "を著 を執筆 を出版 を刊行 を書 の著者 の作者 の記述 に記 によれば には では 巻 の中で を読",
    "film": "の公開 が公開 を監督 の監督 の撮影",
    "film tv": "に出演 に主演 で主演 の主題歌 の主演",
    "tv": "の放送 が放送 を放送 の司会 で放送 の収録 の視聴率",
    "music": "を作曲 を歌 を演奏 の歌詞 をリリース がヒット",
    "game": "をプレイ のプレイヤー",
    "stage": "を上演 の上演 の初演 を初演 が上演 が初演 の公演",
    "art": "を描 を出品 を制作 に描",
    "periodical": "によると に掲載 に連載 に発表 に寄稿 を創刊 の記事 が報じ の報道 の取材 が伝え",
    "law": "に基づ の規定 を制定 が施行 を締結",
}
_HINT_ENDINGS = {
    "book": "集 論 史 学 伝 録 記 紀 経 志 誌 考 抄 鏡 書 譜 研究 物語 草子",
    "music": "歌 曲 節 唄",
    "art": "図 像 風景",
    "periodical": "報 紙 スポーツ ポスト times post journal",
    "law": "法 令 規則 宣言 報告書",
}
_TOPICS = {
    "book": "作家 作者 著者 出版 刊行 執筆 読者 文学 詩人 翻訳 編纂 記述 写本 初版 文庫 芥川賞 直木賞",
    "film": "公開 上映 興行 映画祭 映画館 配給 監督 アカデミー賞 ハリウッド 東宝 東映 松竹",
    "film tv": "主演 出演 俳優 女優 脚本 撮影 声優",
    "tv": "放送 放映 視聴率 視聴者 テレビ ラジオ 司会 レギュラー 系列 最終回",
    "music": "歌手 作曲 作詞 編曲 演奏 歌詞 バンド リリース オリコン 楽章 ピアノ 管弦楽 ボーカル",
    "game": "プレイヤー 任天堂 プレイステーション ファミコン ゲーム機 アーケード",
    "stage": "上演 初演 公演 劇場 劇団 演出 振付 劇作家 役者",
    "art": "画家 美術館 美術 展覧会 出品 所蔵 構図 画面 サロン 絵師 カンヴァス キャンバス",
    "periodical": "記者 報道 掲載 創刊 休刊 発行 編集 社説",
    "law": "施行 制定 改正 締結 条文 国会",
}

JAPANESE = Language(
    code="ja",
    name="Japanese",
    writing=_WRITING,
    marks=_MARKS,
    dialogue=_DIALOGUE,
    characters=_CHARACTERS,
    other_names=_OTHER_NAMES,
    cue_words=_CUE_WORDS,
    kinds=KindWords(
        nouns_before=_NOUNS_BEFORE,
        nouns_after=_NOUNS_AFTER,
        endings=_ENDINGS,
        hints_before=_HINTS_BEFORE,
        hints_after=_HINTS_AFTER,
        hint_endings=_HINT_ENDINGS,
        topics=_TOPICS,
    ),
    periodical_name="[報刊誌]|新聞|タイム[ズス]|スポーツ|ポスト|朝日|毎日|読売|産経|日経",
    unmarked_titles=(
        "(?<![一-鿿ァ-ー])(?!地元|地方|全国|学[級校生]|英字|業界|各|スポーツ)(?:[一-鿿]{2,4}|[ァ-ヺー]{2,10}(?:·[ァ-ヺー]{2,10}){0,2}·?)"
        "(?:新聞|日報|新報|タイム[ズス])(?![一-鿿ァ-ヺ])"
    ),
)
