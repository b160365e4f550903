"""Write zip files."""

import io
import stat
import time
import zipfile

from cardhall.dealer.entrants.copies import Files


def zipped(files: Files) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            info = zipfile.ZipInfo(str(name), time.localtime()[:6])
            info.create_system = 3  # Unix, or the mode would be ignored in a zip from Windows.
            info.external_attr = (stat.S_IFREG | (0o755 if file.is_executable else 0o644)) << 16
            archive.writestr(info, file.data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
