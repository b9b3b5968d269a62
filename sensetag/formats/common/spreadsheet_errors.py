"""Recognize the text that a spreadsheet writes for a cell whose formula failed, such as `#NAME?`."""

import re

# One row for each of: NAME, VALUE, REF, NUM, NULL and the newer errors. A hashtag such as #WOW! is not an error.
_ERROR_NAMES = """
NAME NOM NOME NOMBRE NAAM NAMN NAVN NIMI NAZWA NÁZEV NÁZOV NÉV AD ИМЯ ІМ'Я ΟΝΟΜΑ NUME IME NAZIV
VALUE WERT VALEUR VALOR VALORE WAARDE VÄRDEFEL VÆRDI VERDI ARVO ARG HODNOTA ÉRTÉK DEĞER ЗНАЧ ЗНАЧЕН ΤΙΜΗ VALOARE VREDN
REF BEZUG RIF VERW REFERENS REFERENCE VIITTAUS ADR ODKAZ HIV BAŞV ССЫЛКА ССЫЛ ΑΝΑΦ SKLIC
NUM ZAHL GETAL OGILTIGT LUKU LICZBA ČÍSLO SZÁM SAYI ЧИСЛО ΑΡΙΘ NÚM
NULL NUL NULO NULLO LEEG SKÄRNING TYHJÄ ZERO NULLA BOŞ ПУСТО ΚΕΝΟ
ERROR FEHLER ERREUR SPILL ÜBERLAUF CALC KALK FIELD BLOCKED UNKNOWN
"""
_NOT_AVAILABLE_NAMES = """
N/A NV N/D N/B I/T SAKNAS PUUTTUU NENÍ_K_DISPOZICI NEDOSTUPNÝ HIÁNYZIK YOK Н/Д Δ/Υ
"""
_ERROR_CELL = re.compile(
    rf"#[¡¿]?(?:{'|'.join(_ERROR_NAMES.split())})[!?;]"
    rf"|#(?:{'|'.join(_NOT_AVAILABLE_NAMES.split())})!?"
    r"|#¡?[^\W\d_]+[./]+0!"
    r"|(?:Err|Fehler|Ошибка) ?:5\d\d"
)


def is_spreadsheet_error(cell: str) -> bool:
    """Return whether the stripped `cell` is an error value of Excel, LibreOffice or Google Sheets, in any locale."""
    return _ERROR_CELL.fullmatch(cell) is not None


def describe_spreadsheet_error(cell_name: str, cell: str) -> str:
    """Return the problem and the remedy for an error value. `cell_name` is, for example, `the right cell`."""
    return (
        f"{cell_name} is the spreadsheet error {cell}. Text that starts with =, + or - is taken for a formula. "
        "Format the column as text, and enter the cell again."
    )
