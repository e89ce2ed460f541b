#!/bin/sh
# Gives this user the `marchland` command, a menu entry and file associations. `--remove` takes them away.
# They point at this folder, so put it where it is to stay first.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/marchland
entry=$data/applications/marchland.desktop
types=$data/mime/packages/marchland.xml
drawing=$data/icons/hicolor/scalable/apps/marchland.svg
picture=$data/icons/hicolor/256x256/apps/marchland.png

case ${1:-} in
"")
    install -D -m 644 "$here/desktop/marchland.xml" "$types"
    install -D -m 644 "$here/desktop/marchland.svg" "$drawing"
    install -D -m 644 "$here/desktop/marchland.png" "$picture"
    mkdir -p "$(dirname "$entry")" "$(dirname "$command")"
    # A desktop entry escapes twice: once for the command line, and once for the file.
    program=$(printf %s "$here/marchland-window" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/desktop/marchland.desktop"; printf 'Exec=env "%s" %%f\n' "$program"; } >"$entry"
    if [ -L "$command" ] || [ ! -e "$command" ]; then
        ln -sfn "$here/marchland" "$command"
    else
        printf '%s is another installation, and stays.\n' "$command"
    fi
    outcome="Marchland is in your menu. It runs from $here."
    ;;
--remove)
    rm -f "$entry" "$types" "$drawing" "$picture"
    [ "$(readlink "$command")" != "$here/marchland" ] || rm "$command"
    outcome="Marchland has left your menu. You can now delete $here."
    ;;
*)
    echo "usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac

for update in "update-mime-database mime" "update-desktop-database applications"; do
    if ! command -v "${update% *}" >/dev/null; then
        echo "${update% *} is missing, so a double click on a map may not find Marchland." >&2
    elif [ -d "$data/${update#* }" ]; then
        XDG_DATA_HOME=$data "${update% *}" "$data/${update#* }"
    fi
done
printf '%s\n' "$outcome"
