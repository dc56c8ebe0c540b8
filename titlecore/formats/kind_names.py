"""The kinds of work as catalogues and labels name them, in English, Chinese and Japanese."""

import functools
import re

from titlecore.formats import field_names

# Each must match a whole name, in the singular and without spaces. Drama, 劇情 and 戲劇 say too little.
_NAMES = {
    "book": """
        (e|audio|text|picture|comic|print(ed)?|children'?s)?book (graphic|light|web)?novel novella monograph
        (non)?fiction shortstor(y|ie) comic manga poem poetry essay paper article thesis dissertation
        paperback hardcover writtenwork literarywork literature
        (中文|西文|外文|[电電]子|有[声聲]|[纸紙]本)?[图圖]?[书書][籍本名]? [专專]著 著作 古籍
        (童|漫[画畫]|工具|教科)[书書] [传傳][记記]
        (?![视視][觉覺]).{0,4}小[说說]集? 漫[画畫] [绘繪]本 [诗詩][歌集词詞]? 散文集? 文集 .{0,2}[论論]文 文章
        文[学學](作品)?
        図書 本 単行本 文庫本? .{0,4}小説 ライトノベル マンガ コミックス? 絵本 随筆 エッセイ 詩集
    """,
    "film": """
        (feature|short|documentary|animated|tv)?(film|movie) motionpicture cinema documentar(y|ie)
        .{0,3}[电電]影(作品|名)? 影片 [长長短]片 ([剧劇]情|[纪紀记記][录錄])[长長短]?片 [剧劇][场場]版
        ([动動][画畫作]|喜[剧劇]|故事|恐怖|科幻|[爱愛]情|武[侠俠])片
        .{0,8}映画(作品)? [邦洋]画 劇場アニメ
    """,
    "tv": """
        (tv|television|radio)(mini)?(serie|show|program(me)?|drama|episode|special)?
        (mini|web)serie sitcom anime podcast varietyshow
        [电電][视視]([连連][续續])?([剧劇]集?|[节節]目|[动動][画畫]|[综綜][艺藝])?
        [连連][续續][剧劇] [剧劇影]集 ([网網][络絡路]?|[日韩韓美英港台臺陆陸番])[剧劇]
        [综綜][艺藝]([节節]目)? ([广廣]播|[电電][台臺])?[节節]目
        [广廣]播[剧劇] 播客 [动動][画畫漫]
        (テレビ|tv|ラジオ|連続)?(ドラマ|番組|アニメ) テレビ
    """,
    "music": """
        music(alwork|album|recording|cd)? song album single track ep soundtrack (musical)?score
        音[乐樂](作品|[专專][辑輯]|cd)? 歌[曲名]? [专專][辑輯] 唱片 大碟 [单單乐樂]曲 [乐樂][谱譜]
        音楽(作品|cd)? 楽[曲譜] アルバム シングル
    """,
    "game": """
        (video|computer|pc|mobile|online|board)?game
        .{0,2}[游遊][戏戲](作品|名)? [电電]玩 [视視][觉覺]小[说說] [手网網桌][游遊]
        .{0,6}ゲーム(ソフト)?
    """,
    "stage": """
        stage(play|work|show)? play theat(re|er) opera musical ballet dance
        (舞[台臺]?|[话話歌京粤粵越昆崑]|音[乐樂]|歌舞)[剧劇] [戏戲昆崑]曲 歌仔[戏戲] 舞蹈
        芭蕾舞? 表演[艺藝][术術]
        演劇 戯曲 ミュージカル オペラ バレエ 歌舞伎
    """,
    "art": """
        art(work)? painting sculpture drawing photograph calligraphy
        [艺藝美][术術](作?品)? [绘繪油国國版][画畫] [画畫]作 雕[塑刻] [书書][法画畫] [摄攝]影作品
        絵画 彫刻 浮世絵
    """,
    "periodical": """
        periodical e?magazine newspaper e?journal serial
        (中文|西文|外文|[电電]子|[现現过過]期)?(期刊|[杂雜][志誌]|[报報][纸紙刊章])
        刊物 [学學日][报報] [周週月季]刊 [连連][续續]性?出版[物品]
        雑誌 新聞 逐次刊行物
    """,
    "law": """
        law legislation statute regulation treat(y|ie) ordinance official(paper|document)
        法[律规規令案例] 法律法[规規] [条條][例约約] 公[约約文] (政府|官方)文件 白皮[书書]
    """,
}
_PATTERNS = {kind: re.compile(f"(?:{'|'.join(names.split())})s?") for kind, names in _NAMES.items()}
# These are also the genres of films, or the subjects of books.
_ALSO_GENRES = re.compile(
    "music|musical|art|law|game|dance|opera|theat(re|er)|anime|painting|drawing|sculpture|calligraphy|cinema"
    "|literature|fiction|comic|manga|音[乐樂]|[艺藝美][术術]|法[律规規]|法律法[规規]|[游遊][戏戲]|[动動][画畫漫]"
    "|[戏戲]曲|舞蹈|(歌舞?|音[乐樂])[剧劇]|[绘繪][画畫]|[书書]法|雕[塑刻]|文[学學]|漫[画畫]"
    "|短片|[传傳][记記]|[综綜][艺藝]|[纪紀记記][录錄]片|documentar(y|ie)"
    "|音楽|アニメ|ドラマ|ゲーム|ミュージカル|演劇|絵画|新聞"
)
_SEPARATOR = re.compile("[/|,;、]")
_NOTE = re.compile(r"(?<=.)\(.*\)$")


@functools.lru_cache(maxsize=4096)
def kind_named(name: str) -> str | None:
    """One of `KINDS`, or None. All of several names, as in 電影/movie, must mean the same."""
    kinds = {
        next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(each)), None)
        for each in _names(name)
    }
    return kinds.pop() if len(kinds) == 1 else None


@functools.lru_cache(maxsize=4096)
def may_be_genre(name: str) -> bool:
    return all(_ALSO_GENRES.fullmatch(each.removesuffix("s")) for each in _names(name))


def _names(name: str) -> list[str]:
    return [each for each in _SEPARATOR.split(_NOTE.sub("", field_names.plain(name).rstrip(".。"))) if each]
