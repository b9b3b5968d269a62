"""CoNLL-U text for the tests."""


def format_rows(text):
    """Return `text` with tabs in place of the spaces in its token rows, and with the closing blank row."""
    lines = [line.strip() for line in text.strip().split("\n")]
    return "".join((line if line.startswith("#") else "\t".join(line.split(" "))) + "\n" for line in lines) + "\n"


BANKS = format_rows("""
    # newdoc id = news
    # meta::genre = press
    # sent_id = n1
    # text = Banks, "cranes" shut.
    1 Banks bank NOUN NNS Number=Plur 6 nsubj _ SpaceAfter=No
    2 , , PUNCT , _ 4 punct _ _
    3 " " PUNCT `` _ 4 punct _ SpaceAfter=No
    4 cranes crane NOUN NNS Number=Plur 1 conj _ SpaceAfter=No
    5 " " PUNCT '' _ 4 punct _ _
    6 shut shut VERB VBD Tense=Past 0 root _ SpaceAfter=No
    7 . . PUNCT . _ 6 punct _ _
""")
GARDEN = format_rows("""
    # sent_id = n2
    # text = Wir sitzen im Garten.
    # text_en = We sit in the garden.
    1 Wir wir PRON PPER Case=Nom|Number=Plur 2 nsubj _ _
    2 sitzen sitzen VERB VVFIN _ 0 root _ _
    3-4 im _ _ _ _ _ _ _ _
    3 in in ADP APPR _ 5 case _ _
    4 dem der DET ART _ 5 det _ _
    5 Garten Garten NOUN NN Case=Dat 2 obl _ Gloss=garden|SpaceAfter=No
    6 . . PUNCT $. _ 2 punct _ _
""")
