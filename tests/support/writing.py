from falsework.text.file_edit import FileEdit
from falsework.text.write import write_files


def write_fix(source, text):
    write_files([FileEdit("", source, text).change()])
