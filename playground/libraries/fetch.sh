#!/usr/bin/env bash
# fetch.sh FOLDER PACKAGE...: unpacks each Debian source package as FOLDER/PACKAGE, from the mirror that
# apt already uses. The system's sources and lists stay as they are.
set -euo pipefail
mkdir -p "$1"
cd "$1"
shift
state=$PWD/apt
options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o APT::Sandbox::User=root)
rm -rf "$state" "$@"
mkdir -p "$state/lists/partial"
# shellcheck disable=SC2016 # apt expands them
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
  'Identifier: Packages' 'Origin: Debian' | sort -u >"$state/sources.list"
apt-get "${options[@]}" update
(cd "$state" && apt-get "${options[@]}" source --download-only "$@")
for package; do
  dpkg-source -q --no-check --no-copy -x "$state/$package"_*.dsc "$package"
done
rm -r "$state"
