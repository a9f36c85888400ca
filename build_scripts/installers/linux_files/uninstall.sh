#!/bin/sh
# Removes what install.sh added, and nothing else.
set -eu
app="$HOME/.local/lib/foldwise"
data="${XDG_DATA_HOME:-$HOME/.local/share}"

if [ ! -f "$app/files.txt" ]; then
    echo "Foldwise is not installed for this user, so there is nothing to remove." >&2
    exit 1
fi
(cd "$app" && tr '\n' '\0' <files.txt | xargs -0 rm -f -- && rm files.txt)
find "$app" -type d -empty -delete
rm -f "$HOME/.local/bin/foldwise" "$HOME/.local/bin/foldwise-gui" "$data/applications/foldwise.desktop" \
    "$data/mime/packages/foldwise.xml" "$data/icons/hicolor/scalable/apps/foldwise.svg"
rm -rf "${XDG_CACHE_HOME:-$HOME/.cache}/Foldwise/kernels"
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
echo "Foldwise is removed. Your data, studies and reports are kept."
