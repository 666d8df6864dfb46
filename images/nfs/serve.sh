# Exports /exports over NFSv4 with NFS-Ganesha.
set -eu
if ! command -v ganesha.nfsd >/dev/null; then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends nfs-ganesha nfs-ganesha-vfs
fi
# The list of clients is kept with the data, so that they can reclaim their locks after a restart.
mkdir -p /run/ganesha /exports/.ganesha
cat >/etc/ganesha/ganesha.conf <<'END'
NFS_CORE_PARAM {
  Protocols = 4; Enable_UDP = false; Enable_NLM = false; Enable_RQUOTA = false;
  # A node that is itself a container may lack the capability for this.
  Allow_Set_Io_Flusher_Fail = true;
}
NFSv4 { RecoveryRoot = /exports/.ganesha; Only_Numeric_Owners = true; }
EXPORT_DEFAULTS { Access_Type = RW; Squash = No_Root_Squash; SecType = sys; }
END
# Each mount needs its own export, or writes would go to the directory that it covers.
{ echo /exports; findmnt -lno TARGET | grep '^/exports/[^"]*$' | sort -u; } | while read -r path; do
  id=$((${id:-0} + 1))
  echo "EXPORT { Export_Id = $id; Path = \"$path\"; Pseudo = \"$path\"; FSAL { Name = VFS; } }"
done >>/etc/ganesha/ganesha.conf
exec ganesha.nfsd -F -x -L STDOUT
