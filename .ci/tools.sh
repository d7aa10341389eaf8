# What `run` needs: a scratch folder, other Pythons, and jobs that do not outlive it.

scratch=$(mktemp -d)
groups=()
trap clean_up EXIT

step() { printf '\n== %s (at %s s)\n' "$*" "$SECONDS"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Runs a command in the background, in a process group of its own. Its number is in $!.
start() {
    set -m
    "$@" </dev/null &
    set +m
    groups+=("$!")
}

# Kills whatever `start` has started, and removes the scratch folder.
clean_up() {
    for group in "${groups[@]}"; do
        kill -KILL -- "-$group" 2>/dev/null || true
        wait "$group" 2>/dev/null || true
    done
    rm -rf "$scratch"
}

# Prints the README's command that ends with these words.
readme_command() {
    grep -m1 "^python3 -m venv .*$1\$" README.md || fail "the README has no command for '$1'"
}

# Runs a command that runs pytest, and fails if no test was run or if any was skipped.
with_no_skips() {
    local report
    report=$(mktemp "$scratch/report.XXXXXX")
    PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-} --junitxml=$report" "$@"
    grep -q '<testcase' "$report" || fail "no test was run"
    if grep -q '<skipped' "$report"; then fail "a test was skipped: see the summary above"; fi
}

# Whether a program is this version of Python, and can make an environment.
is_python() {
    "$2" -c "import ensurepip, sys; sys.exit(not sys.version.startswith('$1.'))" 2>/dev/null
}

# Prints the path of this version of Python. If none is installed, conda-forge has one.
find_python() {
    local version=$1 python
    for python in "python$version" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python; do
        if is_python "$version" "$python"; then
            echo "$python"
            return
        fi
    done
    micromamba create -y -q -p "$scratch/python$version" -c conda-forge "python=$version" >&2 ||
        fail "Python $version is not installed, and micromamba could not install it"
    echo "$scratch/python$version/bin/python"
}

# Prints a constraint for each package: the lowest version of it that pyproject.toml names.
lowest_versions() {
    grep -oE '"[a-z-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml |
        sed -E 's/"//g; s/\[.*\]//; s/>=/==/' | sort -V | awk -F== '!seen[$1]++'
}

# Makes the environment of `other_tests`, from a version of Python and more arguments for pip.
install_on() {
    local python
    python=$(find_python "$1")
    shift
    "$python" -m venv --clear "$scratch/other"
    "$scratch/other/bin/pip" install --no-compile -e ".[test]" "$@"
}

# Runs pytest in the environment that `install_on` made, with caches of its own.
other_tests() {
    local place=$scratch/other
    PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=$place/bytecode NUMBA_CACHE_DIR=$place/kernels \
        with_no_skips "$place/bin/pytest" -q -p no:cacheprovider "$@"
}
