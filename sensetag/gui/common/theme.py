"""Colours, fonts and the style sheet, for the light and dark themes."""

from dataclasses import asdict, dataclass
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from sensetag.files.app_paths import get_resource_path
from sensetag.records.charts import SENSE_COLOURS

ESCAPE_COLOUR = "#6B7280"
SIDEBAR_COLOUR = "#1D2939"
SIDEBAR_TEXT_COLOUR = "#C5CEDB"

_ICON_SIZE = 96
_GAMMA = 2.2
_MAX_DARK_LUMINANCE = 0.2


@dataclass(frozen=True)
class ThemeColours:
    """A theme's colours, each as `#RRGGBB`."""

    window: str
    base: str
    stripe: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    warning: str
    good: str


LIGHT_THEME = ThemeColours(
    window="#F3F5F8",
    base="#FFFFFF",
    stripe="#F8FAFC",
    border="#D5DAE1",
    text="#1B2430",
    muted="#5D6878",
    accent="#1F63C6",
    on_accent="#FFFFFF",
    selection="#D8E7FC",
    warning="#B3400B",
    good="#15774F",
)
DARK_THEME = ThemeColours(
    window="#1E232B",
    base="#15191F",
    stripe="#191E25",
    border="#39414D",
    text="#E4E8EE",
    muted="#9AA5B4",
    accent="#6FA8F7",
    on_accent="#0E1621",
    selection="#24405F",
    warning="#F5A06B",
    good="#58C79B",
)

_STYLE_SHEET_TEMPLATE = """
QLabel[role="title"] {{ font-size: {title}pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: {heading}pt; font-weight: 600; }}
QLabel[role="strong"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="quiet"] {{ padding: 4px 6px; }}
QLabel[role="note"] {{ padding: 4px 6px; background: {selection}; border-radius: 4px; }}
QLabel[role="warning"] {{ color: {warning}; }}
QPushButton {{ background: {base}; border: 1px solid {border}; border-radius: 5px; padding: 5px 12px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:checked {{ background: {selection}; border-color: {accent}; }}
QPushButton[role="primary"] {{ background: {accent}; color: {on_accent}; border-color: {accent}; font-weight: 600; }}
QPushButton[role="primary"]:focus {{ border-color: {text}; }}
QPushButton:disabled {{ background: {window}; color: {muted}; border-color: {border}; }}
QPushButton[role="flat"] {{ border-color: transparent; background: transparent; color: {accent}; padding: 3px 6px; }}
QPushButton[role="flat"]:hover, QPushButton[role="flat"]:focus {{ border-color: {accent}; }}
QPushButton[role="flat"]:disabled {{ color: {muted}; }}
QPushButton[role="card"] {{ border-radius: 8px; padding: 0; }}
QLineEdit {{ background: {base}; border: 1px solid {border}; border-radius: 5px; padding: 4px 6px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
QComboBox {{ padding: 4px 8px; }}
QFrame[role="card"] {{ background: {base}; border: 1px solid {border}; border-radius: 6px; }}
QFrame[role="chosen"] {{ background: {selection}; border: 1px solid {accent}; border-radius: 6px; }}
QFrame[role="banner"] {{ background: {selection}; border-radius: 5px; }}
QTableView, QListView, QTextEdit, QPlainTextEdit {{ background: {base}; border: 1px solid {border}; }}
QTableView {{ gridline-color: {border}; }}
QTableCornerButton::section {{ background: {base}; border: none; }}
QHeaderView {{ background: {base}; }}
QHeaderView::section {{
    background: {base}; color: {muted}; border: none; border-bottom: 1px solid {border}; padding: 4px 6px;
}}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ padding: 5px 12px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QSplitter::handle {{ background: transparent; }}
QScrollArea {{ border: none; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ background: {border}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
#viewBar {{ background: {sidebar}; }}
#viewBar QToolButton {{ color: {sidebar_text}; border: none; border-radius: 6px; padding: 8px 2px; }}
#viewBar QToolButton:hover {{ background: #2A3A50; }}
#viewBar QToolButton:checked {{ background: #35517A; color: white; }}
"""


_current_colours = LIGHT_THEME


def get_theme_colours() -> ThemeColours:
    """Return the colours of the current theme."""
    return _current_colours


def get_sense_colour(sense_index: int) -> QColor:
    """Return the colour of the sense at `sense_index`. The colours repeat."""
    return QColor(SENSE_COLOURS[sense_index % len(SENSE_COLOURS)])


def compute_heat_colour(colour: str, proportion: float) -> QColor:
    """Return a heat map's colour for `proportion`: a faint tint of `colour` at 0, and `colour` itself at 1."""
    background = QColor(get_theme_colours().base)
    foreground = QColor(colour)
    opacity = 0.1 + 0.9 * proportion

    def blend_channel(background_value: int, foreground_value: int) -> int:
        return round(background_value + (foreground_value - background_value) * opacity)

    return QColor(
        blend_channel(background.red(), foreground.red()),
        blend_channel(background.green(), foreground.green()),
        blend_channel(background.blue(), foreground.blue()),
    )


def get_contrast_colour(background: QColor) -> QColor:
    """Return black or white, whichever is more legible on `background`."""
    red = background.redF() ** _GAMMA
    green = background.greenF() ** _GAMMA
    blue = background.blueF() ** _GAMMA
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return QColor("black" if luminance > _MAX_DARK_LUMINANCE else "white")


def make_bold_font(font: QFont) -> QFont:
    """Return a bold copy of `font`."""
    bold_font = QFont(font)
    bold_font.setBold(True)
    return bold_font


@cache
def load_icon(name: str, colour: str) -> QIcon:
    """Render the resource `icons/<name>.svg` in `colour`."""
    svg_template = get_resource_path(f"icons/{name}.svg").read_text("utf-8")
    svg = svg_template.replace("currentColor", colour)
    pixmap = QPixmap(_ICON_SIZE, _ICON_SIZE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    return QIcon(pixmap)


def _build_palette(colours: ThemeColours) -> QPalette:
    role = QPalette.ColorRole
    colours_by_role = {
        role.Base: colours.base,
        role.Button: colours.base,
        role.ToolTipBase: colours.base,
        role.AlternateBase: colours.stripe,
        role.Text: colours.text,
        role.WindowText: colours.text,
        role.ButtonText: colours.text,
        role.ToolTipText: colours.text,
        role.HighlightedText: colours.text,
        role.PlaceholderText: colours.muted,
        role.Highlight: colours.selection,
        role.Link: colours.accent,
        role.Accent: colours.accent,
    }
    palette = QPalette(QColor(colours.window), QColor(colours.window))
    for colour_role, colour in colours_by_role.items():
        palette.setColor(colour_role, QColor(colour))
    for colour_role in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, colour_role, QColor(colours.muted))
    return palette


def _build_style_sheet(colours: ThemeColours, font_points: int) -> str:
    return _STYLE_SHEET_TEMPLATE.format(
        **asdict(colours),
        sidebar=SIDEBAR_COLOUR,
        sidebar_text=SIDEBAR_TEXT_COLOUR,
        title=font_points + 7,
        heading=font_points + 2,
    )


def apply_theme(application: QApplication, dark: bool) -> None:
    """Apply the dark or the light theme."""
    global _current_colours
    colours = DARK_THEME if dark else LIGHT_THEME
    _current_colours = colours
    palette = _build_palette(colours)
    application.setPalette(palette)
    # Fusion draws these widgets' outlines in a darker shade of the window colour, which is invisible in the dark theme.
    outline_colour = colours.muted if dark else colours.window
    palette.setColor(QPalette.ColorRole.Window, QColor(outline_colour))
    for class_name in ("QCheckBox", "QRadioButton", "QAbstractSpinBox"):
        application.setPalette(palette, class_name)  # type: ignore[arg-type]
    application.setStyleSheet(_build_style_sheet(colours, application.font().pointSize()))


def apply_system_theme(application: QApplication) -> None:
    """Set the style and the icon, and follow the system's colour scheme from now on."""

    def apply_colour_scheme(scheme: Qt.ColorScheme) -> None:
        apply_theme(application, dark=scheme == Qt.ColorScheme.Dark)

    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(get_resource_path("icon.svg"))))
    style_hints = application.styleHints()
    style_hints.colorSchemeChanged.connect(apply_colour_scheme)
    apply_colour_scheme(style_hints.colorScheme())
