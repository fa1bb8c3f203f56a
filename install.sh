#!/bin/sh
# Installs or upgrades Leash under your home folder. It needs no sudo and never touches the wallet.
#
#   sh install.sh [SOURCE]    a checkout, a tarball or a git URL (URL#tag); default: the folder of this script
#
#   LEASH_PREFIX   where it goes (~/.local): the command in bin/, the rest in share/leash/
#   NODE_MIRROR    where Node comes from if yours is missing or too old (https://nodejs.org/dist)
set -eu

prefix=${LEASH_PREFIX:-$HOME/.local}
mirror=${NODE_MIRROR:-https://nodejs.org/dist}
node_line=latest-v24.x

say() { printf '%s\n' "$*"; }

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

# Runs a noisy step, and shows its output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 </dev/null || {
    cat "$work/log" >&2
    fail "$1 $2 failed. Nothing was changed."
  }
}

# Node 21 and the first releases of 22 lack calls that 20.19 has.
is_new_enough() {
  version=$("$1" --version 2>/dev/null) || return 1
  case $version in
    v20.19.* | v20.[2-9][0-9].* | v22.1[2-9].* | v22.[2-9][0-9].* | v2[3-9].* | v[3-9][0-9].*) ;;
    *) return 1 ;;
  esac
}

download() {
  if command -v curl >/dev/null; then curl -fsSL --proto-redir =https --max-time 900 -o "$2" "$1"; else wget -q -T 60 -O "$2" "$1"; fi ||
    fail "could not download $1 (this takes curl or wget)."
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

node_platform() {
  case "$(uname -s) $(uname -m)" in
    'Linux x86_64') say linux-x64 ;;
    'Linux aarch64' | 'Linux arm64') say linux-arm64 ;;
    'Darwin x86_64') say darwin-x64 ;;
    'Darwin arm64') say darwin-arm64 ;;
    *) fail "there is no official Node for $(uname -sm). Install Node 20.19 or later, then run this again." ;;
  esac
}

download_node() {
  case $mirror in
    *@*) fail 'NODE_MIRROR must not hold a user name.' ;;
    https://* | http://127.0.0.1:* | http://localhost:*) ;;
    *) fail 'NODE_MIRROR must be https://…, or http://… on loopback.' ;;
  esac
  platform=$(node_platform)
  say "No Node 20.19 or later with npm was found; downloading one for Leash alone."
  download "$mirror/$node_line/SHASUMS256.txt" "$work/sums"
  entry=$(grep -E "^[0-9a-f]{64}  node-v[0-9.]+-$platform\.tar\.gz\$" "$work/sums") ||
    fail "$mirror lists no Node for $platform."
  download "$mirror/$node_line/${entry##* }" "$work/node.tgz"
  [ "$(sha256 "$work/node.tgz")" = "${entry%% *}" ] ||
    fail "the checksum of ${entry##* } is wrong. Nothing was changed."
  mkdir "$work/node"
  quietly tar -xzf "$work/node.tgz" -C "$work/node" --strip-components 1
  is_new_enough "$work/node/bin/node" || fail 'the downloaded Node does not run on this system.'
  rm -rf "$root/node"
  mv "$work/node" "$root/node"
}

choose_node() {
  if is_new_enough node && command -v npm >/dev/null; then
    # The binary itself, since a version manager's shim picks another Node in another folder.
    node=$(node -p process.execPath)
  else
    node=$root/node/bin/node
    is_new_enough "$node" || download_node
    PATH=$root/node/bin:$PATH
  fi
}

# Leaves the source in $work/source. A checkout is copied, so that nothing in it changes.
fetch_source() {
  mkdir "$work/source"
  if [ -d "$1" ]; then
    [ -f "$1/package-lock.json" ] || fail "$1 is not a checkout of Leash."
    tar -cf - -C "$1" --exclude ./node_modules --exclude ./dist --exclude ./.git . | tar -xf - -C "$work/source"
  elif [ -f "$1" ]; then
    quietly tar -xzf "$1" -C "$work/source" --strip-components 1
  else
    url=${1#git+}
    case $url in
      *:*'#'*) quietly git clone --depth 1 --branch "${url##*#}" -- "${url%#*}" "$work/source" ;;
      *:*) quietly git clone --depth 1 -- "$url" "$work/source" ;;
      *) fail "$1 is not a folder, a tarball or a git URL." ;;
    esac
  fi
  grep -qs '"name": "leash-wallet"' "$work/source/package.json" || fail "$1 does not hold leash-wallet."
}

# Leaves a working copy in $work/app. No dependency's install script runs.
build_app() (
  cd "$work/source"
  if [ ! -f dist/leash.cjs ]; then
    say 'Building…'
    quietly npm ci --ignore-scripts --include=dev --no-audit
    quietly npm run build
  fi
  # Packing would run `prepare`, which builds again, whatever --ignore-scripts says.
  quietly npm pkg delete scripts.prepare
  quietly npm pack --ignore-scripts --pack-destination "$work"
  mkdir "$work/app"
  cd "$work/app"
  say '{ "private": true }' >package.json
  quietly npm install --ignore-scripts --no-audit --no-save "$work"/leash-wallet-*.tgz
  quietly "$node" "$work/app/$package/dist/leash.cjs" --version
)

shell_quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# The program keeps its path, so clients' configurations and service files outlive an upgrade.
switch_to_app() {
  printf '#!/bin/sh\n%s\nexec %s %s "$@"\n' "$marker" "$(shell_quoted "$node")" \
    "$(shell_quoted "$root/app/$package/dist/leash.cjs")" >"$work/leash"
  chmod 755 "$work/leash"
  if [ -d "$root/app" ]; then mv "$root/app" "$work/replaced"; fi
  mv "$work/app" "$root/app"
  mv -f "$work/leash" "$command"
}

# A keeper that is running was started from the program that has just been replaced.
notice_keepers() {
  "$node" -e '
    const { openWallet } = require(process.argv[1]);
    const restarts = [[false, "leash lock && leash unlock"], [true, "leash sandbox down && leash sandbox up"]];
    for (const name of ["LEASH_URL", "LEASH_SANDBOX", "LEASH_TOKEN", "LEASH_TOKEN_FILE"]) delete process.env[name];
    setTimeout(process.exit, 5000).unref();
    for (const [sandbox, restart] of restarts) openWallet({ sandbox }).hello().then(({ error }) => {
      if (error !== "vault_error") console.log("An older keeper is still running. Restart it: " + restart);
    });' "$root/app/$package/dist/library/index.cjs"
}

main() {
  case ${1:-} in -*) fail 'usage: sh install.sh [CHECKOUT | TARBALL | GIT_URL]' ;; esac
  case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac
  root=$prefix/share/leash
  command=$prefix/bin/leash
  package=node_modules/leash-wallet
  marker='# Written by the installer of leash-wallet.'
  if [ -e "$command" ] && ! grep -qF "$marker" "$command"; then
    fail "$command was not put there by this script. Remove it, or set LEASH_PREFIX."
  fi
  umask 022
  mkdir -p "$root" "$prefix/bin"
  # Beside its destination, so that the last step is a rename.
  work=$(mktemp -d "$root/install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM

  fetch_source "${1:-$(dirname "$0")}"
  choose_node
  build_app
  switch_to_app
  say "Installed Leash $("$command" --version) as $command."
  notice_keepers
  case :$PATH: in
    *":$prefix/bin:"*) ;;
    *) say "Add this to your shell's profile: export PATH=$(shell_quoted "$prefix/bin"):\"\$PATH\"" ;;
  esac
  say 'Try it on play money: leash sandbox demo'
}

main "$@"
