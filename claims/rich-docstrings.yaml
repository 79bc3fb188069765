# From `ledger draft`: where Rich's docstrings and its code disagree.
vendor: Rich
tags: [docstrings]
package: rich==15.0.0
source: {by: vendor}

drafted:
  - {package: rich==15.0.0, checked: 1632, failed: 37}

claims:
  - id: rich.box.box.get_row-width-d612f1
    says: rich.box.Box.get_row has a parameter width.
    source:
      quote: 'width (List[int]): Widths of columns.'
      docstring: rich.box.Box.get_row
    probe: {parameter: rich.box.Box.get_row, name: width, documented: true}
    expect: FAIL

  - id: rich.console.console.screen-hide_cursor-default-b615a8
    says: The default of hide_cursor in rich.console.Console.screen is False.
    source:
      quote: 'hide_cursor (bool, optional): Also hide the cursor. Defaults to False.'
      docstring: rich.console.Console.screen
    probe:
      parameter: rich.console.Console.screen
      name: hide_cursor
      equals: false
      documented: true
    expect: FAIL

  - id: rich.console.console.update_screen-x-dc5ebf
    says: rich.console.Console.update_screen has a parameter x.
    source:
      quote: 'x (int, optional): x offset. Defaults to 0.'
      docstring: rich.console.Console.update_screen
    probe:
      parameter: rich.console.Console.update_screen
      name: x
      documented: true
    expect: FAIL

  - id: rich.console.console.update_screen-y-7ff640
    says: rich.console.Console.update_screen has a parameter y.
    source:
      quote: 'y (int, optional): y offset. Defaults to 0.'
      docstring: rich.console.Console.update_screen
    probe:
      parameter: rich.console.Console.update_screen
      name: y
      documented: true
    expect: FAIL

  - id: rich.logging.richhandler-tracebacks_extra_lines-default-b78687
    says: The default of tracebacks_extra_lines in rich.logging.RichHandler is None.
    source:
      quote: lines of code to render tracebacks, or None for full width. Defaults to None.
      docstring: rich.logging.RichHandler
    probe:
      parameter: rich.logging.RichHandler
      name: tracebacks_extra_lines
      equals: null
      documented: true
    expect: FAIL

  - id: rich.panel.panel-padding-default-26e4c7
    says: The default of padding in rich.panel.Panel is 0.
    source:
      quote: 'padding (Optional[PaddingDimensions]): Optional padding around renderable. Defaults to 0.'
      docstring: rich.panel.Panel
    probe:
      parameter: rich.panel.Panel
      name: padding
      equals: 0
      documented: true
    expect: FAIL

  - id: rich.pretty.install-max_frames
    says: rich.pretty.install has a parameter max_frames.
    source:
      quote: 'max_frames (int): Maximum number of frames to show in a traceback, 0 for no'
      docstring: rich.pretty.install
    probe: {parameter: rich.pretty.install, name: max_frames, documented: true}
    expect: FAIL

  - id: rich.progress.progress.open-path-307dfc
    says: rich.progress.Progress.open has a parameter path.
    source:
      quote: 'path (Union[str, PathLike[str]]): The path to the file to read.'
      docstring: rich.progress.Progress.open
    probe: {parameter: rich.progress.Progress.open, name: path, documented: true}
    expect: FAIL

  - id: rich.progress.taskprogresscolumn.render_speed-task-8a7dac
    says: rich.progress.TaskProgressColumn.render_speed has a parameter task.
    source:
      quote: 'task (Task): A Task object.'
      docstring: rich.progress.TaskProgressColumn.render_speed
    probe:
      parameter: rich.progress.TaskProgressColumn.render_speed
      name: task
      documented: true
    expect: FAIL

  - id: rich.progress.open-path
    says: rich.progress.open has a parameter path.
    source:
      quote: 'path (Union[str, PathLike[str], BinaryIO]): The path to the file to read, or a file-like'
      docstring: rich.progress.open
    probe: {parameter: rich.progress.open, name: path, documented: true}
    expect: FAIL

  - id: rich.progress.open-description-default
    says: The default of description in rich.progress.open is "Reading".
    source:
      quote: 'description (str, optional): Description of task show next to progress bar. Defaults to "Reading".'
      docstring: rich.progress.open
    probe:
      parameter: rich.progress.open
      name: description
      equals: Reading
      documented: true
    expect: FAIL

  - id: rich.progress.track-description-default
    says: The default of description in rich.progress.track is "Working".
    source:
      quote: 'description (str, optional): Description of task show next to progress bar. Defaults to "Working".'
      docstring: rich.progress.track
    probe:
      parameter: rich.progress.track
      name: description
      equals: Working
      documented: true
    expect: FAIL

  - id: rich.progress.wrap_file-description-default
    says: The default of description in rich.progress.wrap_file is "Reading".
    source:
      quote: 'description (str, optional): Description of task show next to progress bar. Defaults to "Reading".'
      docstring: rich.progress.wrap_file
    probe:
      parameter: rich.progress.wrap_file
      name: description
      equals: Reading
      documented: true
    expect: FAIL

  - id: rich.segment.segment.adjust_line_length-segments-b1848c
    says: rich.segment.Segment.adjust_line_length has a parameter segments.
    source:
      quote: 'segments (Iterable[Segment]): A list of segments in a single line.'
      docstring: rich.segment.Segment.adjust_line_length
    probe:
      parameter: rich.segment.Segment.adjust_line_length
      name: segments
      documented: true
    expect: FAIL

  - id: rich.syntax.syntax.from_path-theme-default-453130
    says: The default of theme in rich.syntax.Syntax.from_path is "emacs".
    source:
      quote: 'theme (str, optional): Color theme, aka Pygments style (see https://pygments.org/docs/styles/#getting-a-list-of-available-styles). Defaults to "emacs".'
      docstring: rich.syntax.Syntax.from_path
    probe:
      parameter: rich.syntax.Syntax.from_path
      name: theme
      equals: emacs
      documented: true
    expect: FAIL

  - id: rich.syntax.syntax.from_path-dedent-default-024afd
    says: The default of dedent in rich.syntax.Syntax.from_path is True.
    source:
      quote: 'dedent (bool, optional): Enable stripping of initial whitespace. Defaults to True.'
      docstring: rich.syntax.Syntax.from_path
    probe:
      parameter: rich.syntax.Syntax.from_path
      name: dedent
      equals: true
      documented: true
    expect: FAIL

  - id: rich.table.column-title-3a7230
    says: rich.table.Column has a parameter title.
    source:
      quote: 'title (Union[str, Text], optional): The title of the table rendered at the top. Defaults'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: title, documented: true}
    expect: FAIL

  - id: rich.table.column-caption-c13b4a
    says: rich.table.Column has a parameter caption.
    source:
      quote: 'caption (Union[str, Text], optional): The table caption rendered below. Defaults to None.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: caption, documented: true}
    expect: FAIL

  - id: rich.table.column-box-913c7b
    says: rich.table.Column has a parameter box.
    source:
      quote: 'box (box.Box, optional): One of the constants in box.py used to draw the edges'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: box, documented: true}
    expect: FAIL

  - id: rich.table.column-safe_box-acf48e
    says: rich.table.Column has a parameter safe_box.
    source:
      quote: "safe_box (Optional[bool], optional): Disable box characters that don't display on windows legacy terminal with"
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: safe_box, documented: true}
    expect: FAIL

  - id: rich.table.column-padding-7114b8
    says: rich.table.Column has a parameter padding.
    source:
      quote: 'padding (PaddingDimensions, optional): Padding for cells (top, right, bottom, left). Defaults to (0, 1).'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: padding, documented: true}
    expect: FAIL

  - id: rich.table.column-collapse_padding-f3cece
    says: rich.table.Column has a parameter collapse_padding.
    source:
      quote: 'collapse_padding (bool, optional): Enable collapsing of padding around cells. Defaults to False.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: collapse_padding, documented: true}
    expect: FAIL

  - id: rich.table.column-pad_edge-0db695
    says: rich.table.Column has a parameter pad_edge.
    source:
      quote: 'pad_edge (bool, optional): Enable padding of edge cells. Defaults to True.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: pad_edge, documented: true}
    expect: FAIL

  - id: rich.table.column-show_header-e21383
    says: rich.table.Column has a parameter show_header.
    source:
      quote: 'show_header (bool, optional): Show a header row. Defaults to True.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: show_header, documented: true}
    expect: FAIL

  - id: rich.table.column-show_footer-141175
    says: rich.table.Column has a parameter show_footer.
    source:
      quote: 'show_footer (bool, optional): Show a footer row. Defaults to False.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: show_footer, documented: true}
    expect: FAIL

  - id: rich.table.column-show_edge-be2017
    says: rich.table.Column has a parameter show_edge.
    source:
      quote: 'show_edge (bool, optional): Draw a box around the outside of the table. Defaults to'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: show_edge, documented: true}
    expect: FAIL

  - id: rich.table.column-show_lines-3948c9
    says: rich.table.Column has a parameter show_lines.
    source:
      quote: 'show_lines (bool, optional): Draw lines between every row. Defaults to False.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: show_lines, documented: true}
    expect: FAIL

  - id: rich.table.column-leading-5aea77
    says: rich.table.Column has a parameter leading.
    source:
      quote: 'leading (int, optional): Number of blank lines between rows (precludes ``show_lines``). Defaults to 0.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: leading, documented: true}
    expect: FAIL

  - id: rich.table.column-row_styles-55e4e9
    says: rich.table.Column has a parameter row_styles.
    source:
      quote: 'row_styles (List[Union, str], optional): Optional list of row styles, if more than one style'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: row_styles, documented: true}
    expect: FAIL

  - id: rich.table.column-border_style-15bf66
    says: rich.table.Column has a parameter border_style.
    source:
      quote: 'border_style (Union[str, Style], optional): Style of the border. Defaults to None.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: border_style, documented: true}
    expect: FAIL

  - id: rich.table.column-title_style-7bc337
    says: rich.table.Column has a parameter title_style.
    source:
      quote: 'title_style (Union[str, Style], optional): Style of the title. Defaults to None.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: title_style, documented: true}
    expect: FAIL

  - id: rich.table.column-caption_style-037edc
    says: rich.table.Column has a parameter caption_style.
    source:
      quote: 'caption_style (Union[str, Style], optional): Style of the caption. Defaults to None.'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: caption_style, documented: true}
    expect: FAIL

  - id: rich.table.column-title_justify-ab817f
    says: rich.table.Column has a parameter title_justify.
    source:
      quote: 'title_justify (str, optional): Justify method for title. Defaults to "center".'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: title_justify, documented: true}
    expect: FAIL

  - id: rich.table.column-caption_justify-59690e
    says: rich.table.Column has a parameter caption_justify.
    source:
      quote: 'caption_justify (str, optional): Justify method for caption. Defaults to "center".'
      docstring: rich.table.Column
    probe: {parameter: rich.table.Column, name: caption_justify, documented: true}
    expect: FAIL

  - id: rich.text.text.assemble-tab_size-default-a9f4ee
    says: The default of tab_size in rich.text.Text.assemble is None.
    source:
      quote: '(int): Number of spaces per tab, or ``None`` to use ``console.tab_size``. Defaults to None.'
      docstring: rich.text.Text.assemble
    probe:
      parameter: rich.text.Text.assemble
      name: tab_size
      equals: null
      documented: true
    expect: FAIL

  - id: rich.text.text.from_ansi-tab_size-default-bb34ad
    says: The default of tab_size in rich.text.Text.from_ansi is None.
    source:
      quote: '(int): Number of spaces per tab, or ``None`` to use ``console.tab_size``. Defaults to None.'
      docstring: rich.text.Text.from_ansi
    probe:
      parameter: rich.text.Text.from_ansi
      name: tab_size
      equals: null
      documented: true
    expect: FAIL

  - id: rich.traceback.traceback-locals_overflow-bc9e8f
    says: rich.traceback.Traceback has a parameter locals_overflow.
    source:
      quote: 'locals_overflow (OverflowMethod, optional): How to handle overflowing locals, or None to disable. Defaults to'
      docstring: rich.traceback.Traceback
    probe:
      parameter: rich.traceback.Traceback
      name: locals_overflow
      documented: true
    expect: FAIL
