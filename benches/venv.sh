# Source this from the repository's root. `enter_venv NAME REQUIREMENTS` puts a Python with those
# packages first on PATH, under target/, and keeps numerical libraries to one thread.
enter_venv() {
    [ -d "target/$1" ] || python3 -m venv "target/$1"
    export PATH="$PWD/target/$1/bin:$PATH" OMP_NUM_THREADS=1
    # An override would deny NumPy its best BLAS kernel.
    unset "${!OPENBLAS_@}"
    pip install --quiet --disable-pip-version-check --requirement "$2"
}
