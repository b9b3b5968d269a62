"""Bundle the PDFium library, which is loaded with ctypes, and the version files that pypdfium2 reads on import."""

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

binaries = collect_dynamic_libs("pypdfium2_raw")
datas = collect_data_files("pypdfium2_raw", includes=["*.json"]) + collect_data_files("pypdfium2", includes=["*.json"])
