"""Telling a network drive, where SQLite's write-ahead log can corrupt a file."""

import re
from pathlib import Path
from typing import Final

import psutil

from chartmark.core import ChartmarkError

_NETWORK: Final = re.compile(
    r"9p|afpfs|afs|ceph|cifs|davfs|fuse\.(glusterfs|rclone|sshfs)|gpfs|lustre|ncpfs|nfs4?|smb3|"
    r"smbfs|webdav"
)


def refuse_network_drive(path: Path) -> None:
    path = path.resolve()
    holders = [d for d in psutil.disk_partitions(all=True) if path.is_relative_to(d.mountpoint)]
    drive = max(holders, key=lambda d: len(d.mountpoint), default=None)
    shared = path.drive.startswith("\\\\") and not path.drive.endswith(":")
    if shared or (
        drive and (_NETWORK.fullmatch(drive.fstype.lower()) or "remote" in drive.opts.split(","))
    ):
        raise ChartmarkError(
            f"{path} is on a network drive, where a project can be corrupted. Keep it on this "
            "computer's own disk, and copy it to the drive with `chartmark backup`."
        )
