# The tests of `heddle exec` compile with nvcc 12 and nvcc 13, which need no GPU. Whichever is not
# installed comes from conda-forge. With HEDDLE_REQUIRE_NVCC a test fails rather than skips.
for major in 12 13; do
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/heddle/nvcc$major
  for nvcc in "$(command -v nvcc || true)" /usr/local/cuda/bin/nvcc "$prefix/bin/nvcc"; do
    if [[ -x $nvcc && $("$nvcc" --version) == *"release $major."* ]]; then continue 2; fi
  done
  if ! command -v micromamba >/dev/null; then
    echo "There is neither nvcc $major nor micromamba, so the tests that need it will skip" >&2
    HEDDLE_LACKS_NVCC=1
    continue
  fi
  micromamba create -y -q -p "$prefix" -c conda-forge \
    "cuda-nvcc-impl=$major.*" "cuda-cudart-dev=$major.*" "cuda-cudart-static=$major.*"
done
[[ -n ${HEDDLE_LACKS_NVCC:-} ]] || export HEDDLE_REQUIRE_NVCC=1
