# shellcheck shell=bash
# A node gets a cgroup of its own in each hierarchy. Its containers' cgroups lie beneath, so they go with it.

V1_CONTROLLERS=(blkio cpu cpuacct cpuset devices freezer memory pids)
node_cgroups=()

# Prints the comma-separated controllers of each v1 hierarchy that a node needs, and this process's place in it.
v1_hierarchies() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    [[ " ${V1_CONTROLLERS[*]} " != *" ${controllers%%,*} "* ]] || echo "$controllers $path"
  done </proc/self/cgroup
}

create_cgroups() {
  local controllers path cgroup
  while read -r controllers path; do
    cgroup=/sys/fs/cgroup/$controllers${path%/}/$1
    mkdir -p "$cgroup"
    node_cgroups+=("$cgroup")
    if [[ $controllers == cpuset ]]; then # A new cpuset is empty, and takes no process.
      cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
      cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
    fi
  done < <(v1_hierarchies)
}

enter_cgroups() {
  local cgroup
  for cgroup in "${node_cgroups[@]}"; do echo $BASHPID >"$cgroup/cgroup.procs"; done
}

remove_cgroups() {
  ((${#node_cgroups[@]} == 0)) || find "${node_cgroups[@]}" -depth -type d -delete || true
}

# Inside the node's cgroup namespace: mounts its own cgroups at $1.
mount_cgroups() {
  local controllers controller
  mount -t tmpfs -o mode=0755 cgroups "$1"
  while read -r controllers _; do
    mount -t cgroup -o "$controllers,X-mount.mkdir" cgroup "$1/$controllers"
    for controller in ${controllers//,/ }; do [[ -e $1/$controller ]] || ln -s "$controllers" "$1/$controller"; done
  done < <(v1_hierarchies)
}
