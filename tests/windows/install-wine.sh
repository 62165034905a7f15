#!/usr/bin/env bash
# Sets up x86-64 Wine on Debian, in the folder given: `wine` and `wineserver`, and a `prefix`.
set -euo pipefail
source "$(dirname "$0")/../editors/debian.sh"

readonly destination=$(realpath -m "$1")
readonly root=$destination/root

write_script() {
    printf '#!/bin/sh\n%s "$@"\n' "$2" >"$1"
    chmod +x "$1"
}

# With state of its own, so that the system's apt never hears of the other architecture.
unpack_x86_wine() {
    local apt=$destination/apt package
    local options=(-qq -o APT::Architecture=amd64 -o APT::Architectures=amd64 -o Dir::Cache="$apt"
        -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o APT::Sandbox::User="$(id -un)")
    mkdir -p "$apt"/{lists,archives}/partial
    touch "$apt/status"
    apt-get "${options[@]}" update
    apt-get "${options[@]}" install -y --download-only --no-install-recommends wine wine64
    for package in "$apt"/archives/*.deb; do dpkg -x "$package" "$root"; done
    rm -r "$apt"
    ln -sfr "$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "$root/lib64/"

    # What libwine's own install script does. Without it, user32 doesn't load.
    local zlib=$root/usr/x86_64-w64-mingw32/lib/zlib1.dll
    { head -c 64 "$zlib" && printf 'Wine builtin DLL' && head -c 16 /dev/zero && tail -c +97 "$zlib"; } \
        >"$root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"
}

# Windows 10 has this DLL, and python-calamine needs it. Wine 8 has its one function by another name.
add_bcryptprimitives() {
    local dll=$destination/prefix/drive_c/windows/system32/bcryptprimitives.dll
    [[ ! -e $dll ]] || return 0
    install_debian_packages binutils-mingw-w64-x86-64
    echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$destination/exports.def"
    x86_64-w64-mingw32-ld --shared --entry 0 --output "$dll" "$destination/exports.def"
}

[[ ! -e $destination/installed ]] || exit 0
mkdir -p "$destination"
if [[ $(uname -m) == x86_64 ]]; then
    install_debian_packages wine wine64
    programs=/usr/lib/wine emulator=
else
    install_debian_packages qemu-user-static
    unpack_x86_wine
    programs=$root/usr/lib/wine emulator="qemu-x86_64-static -L '$root'"
    # Wine starts every further process through these two.
    write_script "$programs/wine64-preloader" "exec $emulator"
    write_script "$programs/wineserver" "exec $emulator '$programs/wineserver64'"
fi

settings="env WINEPREFIX='$destination/prefix' WINEDEBUG=-all LC_ALL=C.UTF-8"
settings+=" WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='"
write_script "$destination/wine" "exec $settings $emulator '$programs/wine64'"
write_script "$destination/wineserver" "exec $settings '$programs/wineserver'"
"$destination/wine" wineboot --init
"$destination/wineserver" --wait
add_bcryptprimitives
touch "$destination/installed"
