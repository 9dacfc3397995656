import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.model.inputs import Player
from firmware_bridge.tournament import MAX_FILE_BYTES, EventError, read_pairings
from firmware_bridge.tournament.importing import Choices
from tests import catalogues
from tests.support import SHARED

PLAIN = "board,white,black\n1,Peña,Player B\n2,Player C,Player D\n"
GAMES = [("1", "Peña", "Player B"), ("2", "Player C", "Player D")]


def games(file, **options):
    sheet = read_pairings(file.encode() if isinstance(file, str) else file, **options)
    return [(row.table, row.white.name, row.black.name) for row in sheet.rows]


def pgn(*tag_sets):
    return "".join("".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + "\n*\n\n" for tags in tag_sets)


def tags(white, black, **more):
    return {"Event": "Open", "White": white, "Black": black, **more}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_the_encoding_is_found(encoding):
    assert games(PLAIN.encode(encoding)) == GAMES
    assert games(pgn(tags("Peña", "Player B"), tags("Player C", "Player D")).encode(encoding)) == GAMES


def test_an_encoding_that_cannot_be_found_can_be_given():
    assert games("board,white,black\n1,Łoś,Żuk\n".encode("cp1250"), encoding="cp1250") == [("1", "Łoś", "Żuk")]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " | "),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\r\n") + "\x1a",
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("ñ", "n\u0303"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Club championship, 2026,\n,,\n\n" + PLAIN + ",,\nPrinted on Friday,,\n",
        "Mesa;Blancas;Negras\n1,0;Peña;Player B\n02;Player\xa0C; Player D \n",
        "BLACK PLAYER,Board No.,White_Name\nPlayer B,1,Peña\nPlayer D,2,Player C\n",
        "Nº de mesa;Jugador blancas;Jugador de negras\n1;Peña;Player B\n2;Player C;Player D\n",
        "white,black\nPeña,Player B\nPlayer C,Player D",
        'board,white,black\n="1","Peña","Player B"\nboard,white,black\n2.,Player C,Player D\n',
        "|board|white|black|\n|---|---|---|\n|1|Peña|Player B|\n|2|Player C|Player D|\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert games(text) == GAMES


@pytest.mark.parametrize(
    "header",
    [
        "Bo.;No.;;Name;Rtg;Pts.;Result;Pts.;;Name;Rtg;No.",
        "Bo.;No.;;White;Rtg;Pts.;Result;Pts.;;Black;Rtg;No.",
        "M.;No.;;Blancas;Elo;Pts.;Resultado;Pts.;;Negras;Elo;No.",
    ],
)
def test_a_pairing_list_with_each_heading_twice(header):
    rows = "1;3;GM;White, A;2.512;2;;2;;Black, B;0;7\n2;9;;Player C;1850F;0;1;;;bye;;\n"
    sheet = read_pairings(f"Open;;\nRonda 3 el 2026/03/14\n{header}\n{rows}".encode())
    (row,) = sheet.rows
    assert (row.round, row.white, row.black) == (
        "3",
        Player("White, A", "GM", 2512, number=3),
        Player("Black, B", number=7),
    )
    assert [bye.name for bye in sheet.byes] == ["Player C"]


def test_columns_follow_black_when_black_is_on_the_left():
    (row,) = read_pairings(b"Black,Elo,White,Elo\nB,1000,W,2000\n").rows
    assert (row.white, row.black) == (Player("W", rating=2000), Player("B", rating=1000))


@pytest.mark.parametrize("header", ["White,Group,NW,NB,Group,Black", "Bianco,Gruppo,NB,NN,Gruppo,Nero"])
def test_what_stands_twice_belongs_to_the_player_on_its_side(header):
    rows = read_pairings(f'{header}\n"A,\na",U8,1,2,U8,B\nC,U10,3,4,U8,D\n'.encode()).rows
    assert (rows[0].white, rows[0].black.number, rows[1].section) == (Player("A, a", number=1), 2, "")


def test_names_in_two_columns():
    text = "Apellidos blancas,Nombre blancas,Apellidos negras,Nombre negras\nUno,A,Dos,B\n"
    assert games(text) == [("1", "Uno, A", "Dos, B")]


@pytest.mark.parametrize("word", ["", "BYE", "-", "?", "not paired", "½ bye", "Descansa", "sin emparejar", "(libre)"])
def test_a_bye_is_no_game(word):
    for file in (f"{PLAIN}3,Player E,{word}\n", pgn(*(tags(*game[1:]) for game in GAMES), tags("Player E", word))):
        assert games(file) == GAMES
        assert [bye.name for bye in read_pairings(file.encode()).byes] == ["Player E"]


def test_a_player_may_be_called_like_a_bye_or_a_script():
    assert games('white,black\n"Bye, Ann",<script>\nNa,Nan\n') == [("1", "Bye, Ann", "<script>"), ("2", "Na", "Nan")]


def test_rounds_under_titles_of_their_own():
    sheet = read_pairings(b"Round 1\nwhite,black\nA,B\nC,D\n\nRound 2\nwhite,black\nB,C\n")
    assert [(row.round, row.table) for row in sheet.rows] == [("1", "1"), ("1", "2"), ("2", "1")]


def test_the_table_comes_from_board_then_round_then_order():
    def tables(first, second):
        return [game[0] for game in games(pgn(tags("A", "B", **first), tags("C", "D", **second)))]

    assert tables({"Round": "3.1", "Board": "7"}, {"Round": "3.2", "Board": "8"}) == ["7", "8"]
    assert tables({"Round": "3.10"}, {"Round": "3.1"}) == ["10", "1"]
    assert tables({"Round": "3"}, {"Round": "3", "Board": "?"}) == ["1", "2"]


def test_a_team_round_has_match_and_board():
    seats = [("1", "1"), ("1", "2"), ("2", "1"), ("2", "2")]
    as_pgn = pgn(*(tags(f"W{m}{b}", f"B{m}{b}", Round=f"5.{m}", Board=b, WhiteTeam=f"Team {m}") for m, b in seats))
    as_csv = "Ronda;Mesa;Tablero;Blancas;Equipo blancas;Negras\n"
    as_csv += "".join(f"5;{m};{b};W{m}{b};Team {m};B{m}{b}\n" for m, b in seats)
    for text in (as_pgn, as_csv):
        rows = read_pairings(text.encode()).rows
        assert [(row.round, row.table, row.white.team) for row in rows] == [
            ("5", f"{m}.{b}", f"Team {m}") for m, b in seats
        ]


def test_pgn_as_programs_write_it():
    text = (
        '% exported\n[Event "Open"][Round "2.1"]\n[White "A \\"Ace\\" One"]\n[Black "B "Bee" Two"]\n[WhiteElo "-"]\n'
        '[BlackFideId "1503014"]\n1. e4 {[%clk 1:30:00]\n[White "no tag"]} e5 *\n'
        '[Event "Open"]\n[Round "2.2"]\n[White "C"]\n[Black "D"]\n\n'
        '[Event "Open"]\n[Round "2.3"]\n[White "E"]\n[Black "F"]'
    )
    rows = read_pairings(text.encode()).rows
    assert (rows[0].white, rows[0].black) == (Player('A "Ace" One'), Player('B "Bee" Two', fide_id="1503014"))
    assert [(row.line, row.table) for row in rows] == [(2, "1"), (9, "2"), (14, "3")]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        *[(each, "2026.03.14") for each in ("2026-03-14 09:30", "14/03/2026", "3/14/2026", "14-Mar-26", "46095")],
        *[(each, "2026.03.04") for each in ("March 4th, 2026", "4 de marzo de 2026", "4. März 2026", "04.03.2026")],
        *[(each, "2026.04.14") for each in ("mar. 14 avril 2026", "14 апреля 2026 г.", "2026 Apr 14", "20260414")],
        ("04/03/2026", ""),
        ("30 February 2026", ""),
    ],
)
def test_a_date_is_never_guessed(written, read):
    sheet = read_pairings(f"white;black;date\nA;B;{written}\n".encode())
    assert (sheet.rows[0].date, [each.code for each in sheet.notes]) == (read, [] if read else ["date"])


@pytest.mark.parametrize(
    "top",
    [
        "Sample Open\nPaarungen der 2. Runde\nTisch;Weiß;DWZ;Schwarz;DWZ",
        "Sample Open - Appariements de la ronde 2\nEch.;Blancs;Elo;Noirs;Elo",
        "Sample Open\nAbbinamenti del 2° turno\nSc.;Bianco;Elo;Nero;Elo",
        "Sample Open\n2ª Rodada\nTab.;Brancas;Elo;Pretas;Elo",
        "Sample Open\n2 тур\nДоска;Белые;Рейтинг;Чёрные;Рейтинг",
        "Sample Open;;\nRound;2\nPoints after round 1\nNext round: 3\nNo.;White;Rtg;Black;Rtg",
    ],
)
def test_headings_and_titles_in_other_languages(top):
    (row,) = read_pairings(f"{top}\n5;A;2000;B;NR\n".encode()).rows
    assert (row.event, row.round, row.table) == ("Sample Open", "2", "5")
    assert (row.white, row.black) == (Player("A", rating=2000), Player("B"))


@pytest.mark.parametrize(
    ("cell", "player"),
    [
        ("WFM Player A (2105)", Player("Player A", "WFM", 2105)),
        ("Player A (2.5, 1800)", Player("Player A", rating=1800)),
        ("Player A (1800 2.5)", Player("Player A", rating=1800)),
        ("MI Player (2)", Player("MI Player (2)")),
        ("علی\u200cرضا", Player("علی\u200cرضا")),
    ],
)
def test_a_names_cell_may_hold_more(cell, player):
    assert read_pairings(f"white;black\n{cell};B\n".encode()).rows[0].white == player


def test_each_row_of_headings_holds_for_the_rows_below_it():
    text = "Round,Board,White,Black\n1,1,A,B\n,2,White,Black\nRound,Board,Black,White\n2,1,A,C\n"
    assert games(text) == [("1", "A", "B"), ("2", "White", "Black"), ("1", "C", "A")]


def test_titles_are_sections_only_if_tables_begin_again():
    def sections(table):
        text = f"board,white,black\nGroup A\n1,A,B\nGroup B\n{table},C,D\n"
        return [row.section for row in read_pairings(text.encode()).rows]

    assert (sections(1), sections(2)) == (["Group A", "Group B"], ["", ""])


def test_unknown_headings_are_offered_and_their_columns_picked():
    text = "Round 4\nPöytä;Musta;Valkea\n1;B, b;A, a\nPöytä;Musta;Valkea\n2;D;C\n"
    with pytest.raises(EventError) as refusal:
        games(text)
    sample = refusal.value.offer["sample"]
    assert (sample.rows[0].cells, sample.first_line) == (("Pöytä", "Musta", "Valkea"), 3)
    sheet = read_pairings(text.encode(), choices=Choices(columns={"table": 0, "white_name": 2, "black_name": 1}))
    assert [(row.round, row.table, row.white.name) for row in sheet.rows] == [("4", "1", "A, a"), ("4", "2", "C")]
    assert games("A,B\nC,D\n", choices=Choices(columns={"white_name": 0, "black_name": 1}, first_line=1))[0][1] == "A"


def test_a_knock_outs_second_games_keep_their_tables_in_a_round_of_their_own():
    played = [("A", "B", "1.1"), ("C", "D", "1.1"), ("D", "C", "1.2"), ("B", "A", "1.2")]
    sheet = read_pairings(pgn(*(tags(white, black, Round=round) for white, black, round in played)).encode())
    seats = [(row.round, row.table, row.white.name) for row in sheet.rows]
    assert seats == [("1", "1", "A"), ("1", "2", "C"), ("1-2", "2", "D"), ("1-2", "1", "B")]


@pytest.mark.parametrize(
    ("file", "line", "code"),
    [
        (PLAIN + "3,PEÑA,Player F\n", 4, "two-tables"),
        (PLAIN + "3,Player C,bye\n", 4, "two-tables"),
        ("white,white fide id,black\nA,77,B\nC,77,D\n", 3, "two-tables"),
        (PLAIN + "3,Player E,Player E\n", 4, "own-opponent"),
        *[(PLAIN + f"3,{each},Player F\n", 4, "spreadsheet-error") for each in ("#N/A", "#¡REF!", "#ИМЯ?", "Err:502")],
        ("board,white,black,result\n1,Player, A,Player B\n", 2, "shifted"),
        ("board,white,black,result\n1,Player,A,Player B\n", 2, "shifted"),
        (PLAIN + "Arbiters,Person X,Person Y\n", 4, "odd-table"),
        (PLAIN.encode() + "3,Núñez,F\n".encode("cp1252"), 2, "garbled"),
        ("white,black\nПервый,Второй\n".encode("cp1251"), 2, "garbled"),
        (pgn(tags("A", "B", Round="1.1"), tags("C", "D", Round="1.1")), 8, "renumbered"),
        (pgn(tags("A", "B", Round="1.1"), tags("A", "B", Round="1.2")), 8, "second-game"),
    ],
)
def test_a_likely_mistake_gets_a_warning_with_its_line(file, line, code):
    sheet = read_pairings(file.encode() if isinstance(file, str) else file)
    assert [(each.line, each.code) for each in sheet.warnings] == [(line, code)]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ", "),
        "No.,white,black,No.\n1,Player A,Player B,2\n3,Player A,Player C,4\n",
        'board,white,black,result\n1,"Player, A",Player B,1/2-1/2\n2,Þórðarson,Gonçalves Ãvila,remis\n',
        "round,white,black\n1,A,B\n2,B,A\n",
    ],
)
def test_a_sound_file_gets_no_warning(text):
    assert read_pairings(text.encode()).warnings == ()


@pytest.mark.parametrize(
    ("file", "line", "cause"),
    [
        (PLAIN + "2,Player E,Player F\n", 4, "Table 2 is on line 3 too"),
        (PLAIN + "3,Player C,Player D\n", 4, "paired on line 3"),
        (PLAIN + "3,One, A,Two, B\n", 4, "5 cells under 3 headings"),
        ("board,white,black,\n3,One, A,Two\n", 2, "4 cells under 3 headings"),
        (PLAIN + "3;Player E;Player F\n", 4, "not separated as the headings"),
        (PLAIN + ",Player E,Player F\n", 4, "has no table"),
        (PLAIN + '3,"Player E,Player F\n4,Player G,Player H\n', 4, "quotation mark"),
        (PLAIN + '3,Player E,"Player F', 4, "quotation mark"),
        (PLAIN + "3,17,24\n", 4, "“17” stands where a player's name should"),
        (PLAIN + "3,Player E," + "F" * 300, 4, "longer than 255"),
        (PLAIN.encode("utf-16-le"), 1, "its encoding must be chosen"),
        ("white,white elo,black\nA,strong,B\n", 2, "“strong” is not a rating"),
        ("white,white fide id,black\nA,2.41E+07,B\n", 2, "rounded the id"),
        ("Title\nwhite,black,White player\nA,B,C\n", 2, "mean the same"),
        ("\n1,Player A,Player B\n", 2, "No row of headings"),
        (pgn(tags("A", "B", Round="1"), tags("C", "D")), 8, "has no round"),
        (pgn(tags("A", "B"), {"White": "C"}), 7, "no Black tag"),
        ('[White "A"]\n[Black "B]\n', 2, "cannot be read"),
        ('[White "A"]\n[Black "B" [Round "1"]\n', 2, "cannot be read"),
        ('[White "A"]\n[White "B"]\n[Black "C"]\n', 2, "two White tags"),
        (pgn(tags("A", "B")) + "{\n" + pgn(tags("C", "D")), 7, "never closes"),
        (b"PK\x03\x04", None, "workbook"),
        ("", None, "no pairings"),
        ("board,white,black\n", None, "no pairings"),
        pytest.param("white,black\n" + "A,B\n" * 30_000, 20_002, "more than 20000 pairings", id="too many"),
        pytest.param(b" " * (MAX_FILE_BYTES + 1), None, "larger than 4 MB", id="too large"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line_and_cause(file, line, cause):
    with pytest.raises(EventError, match=cause) as refusal:
        games(file)
    assert refusal.value.line == line
    assert refusal.value.text("es") != str(refusal.value)
    assert line is None or refusal.value.text("es").startswith(f"Línea {line}: ")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "a\0b"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(EventError, match="not the name of an encoding"):
        games(PLAIN, encoding=encoding)


@given(st.sampled_from([PLAIN, pgn(tags("A", "B", Round="1.1"))]), st.integers(0, 80), st.text('[]"{},;\n\\\0 1.é'))
def test_a_spoilt_file_is_read_or_refused(text, place, noise):
    try:
        assert all(table and white and black for table, white, black in games(text[:place] + noise + text[place:]))
    except EventError as refusal:
        assert refusal.text("es")


@pytest.mark.shared
def test_real_broadcast_files_have_the_players_that_python_chess_finds():
    import chess.pgn

    for path in sorted((SHARED / "games").glob("*.pgn")):
        with path.open(encoding="utf-8") as file:
            expected = [(each["White"], each["Black"]) for each in iter(lambda: chess.pgn.read_headers(file), None)]
        assert [game[1:] for game in games(path.read_bytes())] == expected


def test_the_spanish_catalogue_is_complete():
    assert catalogues.missing("event", "firmware_bridge/tournament") == []
