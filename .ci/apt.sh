# Source this, as root on Debian.

apt_get() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Only one process at a time may use apt, so it is left alone if the packages are there already.
need_packages() {
    dpkg --status "$@" >/dev/null 2>&1 || apt_get "$@"
}
