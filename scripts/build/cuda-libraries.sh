# shellcheck shell=bash
# Links the libraries of NVIDIA's that a worker's objects call, whether or not -l names them.

# How the functions of each library begin. `cuda` is the driver's.
declare -A cuda_libraries=(
  [cublas]='cublas([A-KM-Z]|Lo)' [cublasLt]=cublasLt [cuda]='cu[A-Z]' [cudnn]='cudnn[A-Z]'
  [cufft]='cufft[A-Z]' [curand]='curand[A-Z]' [cusolver]='cusolver(Dn|Sp|Rf|Get)'
  [cusparse]='cusparse([A-KM-Z]|Lo)' [cusparseLt]=cusparseLt [cutensor]='cutensor[A-Z]'
  [nccl]='nccl[A-Z]' [nvJitLink]='(__)?nvJitLink' [nvidia-ml]='nvml[A-Z]' [nvrtc]='nvrtc[A-Z]'
)

# The runtime is always there.
names_cuda_library() { [[ $1 == -l?* && ${cuda_libraries[${1#-l}]:-} || $1 == -lcudart?(_static) ]]; }

without_cuda_libraries() {
  local flag
  for flag in "$@"; do names_cuda_library "$flag" || echo "$flag"; done
}

# For the ptx backend. Of the symbols on standard input it takes NVIDIA's, and prints C++ in which
# each says that it is lacking when it is called.
stand_ins_for_all() {
  local lacking library name pattern
  lacking=$(cat)
  for library in cudart "${!cuda_libraries[@]}"; do
    pattern=${cuda_libraries[$library]:-(__)?cuda[A-Z]}
    for name in $(grep -E "^$pattern" <<<"$lacking" || true); do
      echo "extern \"C\" void cuvette_lacks_function(const char*, const char*);"
      echo "extern \"C\" [[gnu::weak]] void $name() { cuvette_lacks_function(\"$name\", \"lib$library\"); }"
    done
  done
}

# The same, for those that Cuvette's runtime does not define: stand_ins RUNTIME
stand_ins() {
  local table=()
  [[ $1 != *.so ]] || table=(-D)
  comm -23 <(sed 's/@.*//' | sort -u) \
    <(nm "${table[@]}" -Pg --defined-only "$1" 2>/dev/null | sed -n '/^_*cu/s/[@ ].*//p' | sort -u) |
    stand_ins_for_all
}

# Makes FOLDER/libcuda.so.1, to link with, and to start the program with where there is no driver:
# stand_in_for_driver FOLDER COMPILER TOOLKIT_LIBRARIES FUNCTION...
stand_in_for_driver() {
  mkdir -p "$1"
  if [[ -f $3/stubs/libcuda.so ]]; then
    cp "$3/stubs/libcuda.so" "$1/libcuda.so.1"
  else
    # NVIDIA's wheels have no stub. 34 is CUDA_ERROR_STUB_LIBRARY.
    for name in "${@:4}"; do echo "extern \"C\" int $name() { return 34; }"; done |
      "$2" -x c++ - -shared -fPIC -Wl,-soname,libcuda.so.1 -o "$1/libcuda.so.1"
  fi
}

# Prints the linker's flags, one on each line. TOOLKIT_LIBRARIES is empty for the CPU backend:
# with_cuda_libraries PROGRAM COMPILER TOOLKIT_LIBRARIES UNDEFINED_SYMBOLS [FLAG...]
with_cuda_libraries() {
  local program=$1 compiler=$2 toolkit=$3 undefined=$4 flag name called files
  local -A named
  shift 4
  for flag in "$@"; do
    if names_cuda_library "$flag"; then
      named[${flag#-l}]=yes
    else
      echo "$flag"
    fi
  done
  for name in "${!cuda_libraries[@]}"; do
    mapfile -t called < <(grep -E "^${cuda_libraries[$name]}" <<<"$undefined")
    ((${#called[@]} > 0)) || [[ ${named[$name]:-} ]] || continue
    if [[ $name == cuda && -n $toolkit ]]; then
      stand_in_for_driver "$program.no-driver" "$compiler" "$toolkit" "${called[@]}"
      echo "$program.no-driver/libcuda.so.1"
      continue
    fi
    files=()
    for flag in "$@"; do
      [[ $flag != -L* ]] || files+=("${flag#-L}/lib$name".{so,a} "${flag#-L}/lib$name".so.*)
    done
    # A wheel has no link without the version.
    [[ -z $toolkit ]] || files+=("$toolkit/lib$name".so "$toolkit/lib$name".so.*)
    for flag in "${files[@]}" "$("$compiler" -print-file-name="lib$name.so")"; do
      [[ $flag != /* || ! -f $flag ]] || { echo "$flag" && continue 2; }
    done
    ((${#called[@]} == 0)) || [[ -z ${named[$name]:-} ]] || echo "-l$name"
  done
}

# What to add for a function that the linker missed, if it is of one of these libraries.
advice_for_function() {
  local name
  for name in "${!cuda_libraries[@]}"; do
    [[ ! $1 =~ ^${cuda_libraries[$name]} ]] ||
      { echo "it is in lib$name, which was not found; add '// cuvette: -L FOLDER -l $name'" && return; }
  done
  echo "define it, or name its library with '// cuvette: -L FOLDER -l NAME'"
}
