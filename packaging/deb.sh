#!/usr/bin/env bash
# deb.sh TREE VERSION FOLDER: makes a package in FOLDER of a tree installed with PREFIX=/usr.
set -euo pipefail
tree=$1 version=$2 folder=$3

strip "$tree/usr/bin/mirlab"
gzip -9n "$tree/usr/share/man/man1/mirlab.1"
libc=$(getconf GNU_LIBC_VERSION)
mkdir -p "$tree/DEBIAN"
cat >"$tree/DEBIAN/control" <<CONTROL
Package: mirlab
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The mirlab developers
Section: devel
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: libc6 (>= ${libc#* }), libz3-4
Suggests: libyaml-dev, libpcre2-dev, libmpfr-dev, libgmp-dev
Description: workbench for LLVM's Machine IR
 Reads, verifies, combines, executes and reduces .mir files, proves GlobalISel
 combine rules, and runs LLVM's tests, without LLVM. The suggested packages are
 needed to link libmirlab.a.
CONTROL
chmod -R u=rwX,go=rX "$tree" # whatever the umask
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$folder"
