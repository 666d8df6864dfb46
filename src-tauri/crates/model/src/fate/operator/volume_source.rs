//! Kubernetes' volume sources as of the version that fate-operator was built with. Today's types differ from these.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::env::{FieldSelector, ResourceFieldSelector};

/// A Kubefate's `spec.volumeSource`. One field is set.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VolumeSource {
    pub aws_elastic_block_store: Option<AwsElasticBlockStoreVolume>,
    pub azure_disk: Option<AzureDiskVolume>,
    pub azure_file: Option<AzureFileVolume>,
    pub cephfs: Option<CephfsVolume>,
    pub cinder: Option<CinderVolume>,
    pub config_map: Option<ConfigMapVolume>,
    pub csi: Option<CsiVolume>,
    #[serde(rename = "downwardAPI")]
    pub downward_api: Option<DownwardApiVolume>,
    pub empty_dir: Option<EmptyDirVolume>,
    pub ephemeral: Option<EphemeralVolume>,
    pub fc: Option<FcVolume>,
    pub flex_volume: Option<FlexVolume>,
    pub flocker: Option<FlockerVolume>,
    pub gce_persistent_disk: Option<GcePersistentDiskVolume>,
    pub git_repo: Option<GitRepoVolume>,
    pub glusterfs: Option<GlusterfsVolume>,
    pub host_path: Option<HostPathVolume>,
    pub iscsi: Option<IscsiVolume>,
    pub nfs: Option<NfsVolume>,
    pub persistent_volume_claim: Option<PersistentVolumeClaimVolume>,
    pub photon_persistent_disk: Option<PhotonPersistentDiskVolume>,
    pub portworx_volume: Option<PortworxVolume>,
    pub projected: Option<ProjectedVolume>,
    pub quobyte: Option<QuobyteVolume>,
    pub rbd: Option<RbdVolume>,
    #[serde(rename = "scaleIO")]
    pub scale_io: Option<ScaleIoVolume>,
    pub secret: Option<SecretVolume>,
    pub storageos: Option<StorageosVolume>,
    pub vsphere_volume: Option<VsphereVolume>,
}

/// An AWS Elastic Block Store volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AwsElasticBlockStoreVolume {
    pub fs_type: Option<String>,
    pub partition: Option<i64>,
    pub read_only: Option<bool>,
    #[serde(rename = "volumeID")]
    pub volume_id: Option<String>,
}

/// An Azure data disk.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureDiskVolume {
    pub caching_mode: Option<String>,
    pub disk_name: Option<String>,
    #[serde(rename = "diskURI")]
    pub disk_uri: Option<String>,
    pub fs_type: Option<String>,
    pub kind: Option<String>,
    pub read_only: Option<bool>,
}

/// An Azure Files share.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureFileVolume {
    pub read_only: Option<bool>,
    pub secret_name: Option<String>,
    pub share_name: Option<String>,
}

/// A CephFS mount.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CephfsVolume {
    pub monitors: Option<Vec<String>>,
    pub path: Option<String>,
    pub read_only: Option<bool>,
    pub secret_file: Option<String>,
    pub secret_ref: Option<SecretReference>,
    pub user: Option<String>,
}

/// The name of a Secret in the same namespace.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SecretReference {
    pub name: Option<String>,
}

/// An OpenStack Cinder volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CinderVolume {
    pub fs_type: Option<String>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
    #[serde(rename = "volumeID")]
    pub volume_id: Option<String>,
}

/// A ConfigMap as files.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMapVolume {
    pub default_mode: Option<i64>,
    pub items: Option<Vec<KeyToPath>>,
    pub name: Option<String>,
    pub optional: Option<bool>,
}

/// The file that one key becomes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeyToPath {
    pub key: Option<String>,
    pub mode: Option<i64>,
    pub path: Option<String>,
}

/// An inline volume of a CSI driver.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CsiVolume {
    pub driver: Option<String>,
    pub fs_type: Option<String>,
    pub node_publish_secret_ref: Option<SecretReference>,
    pub read_only: Option<bool>,
    pub volume_attributes: Option<BTreeMap<String, String>>,
}

/// The pod's own fields as files.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownwardApiVolume {
    pub default_mode: Option<i64>,
    pub items: Option<Vec<DownwardApiFile>>,
}

/// The file that one of the pod's fields becomes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownwardApiFile {
    pub field_ref: Option<FieldSelector>,
    pub mode: Option<i64>,
    pub path: Option<String>,
    pub resource_field_ref: Option<ResourceFieldSelector>,
}

/// A folder that lasts as long as the pod.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EmptyDirVolume {
    pub medium: Option<String>,
    pub size_limit: Option<Value>,
}

/// A claim that lasts as long as the pod.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EphemeralVolume {
    pub read_only: Option<bool>,
    pub volume_claim_template: Option<ClaimTemplate>,
}

/// The claim that an ephemeral volume creates.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimTemplate {
    pub metadata: Option<BTreeMap<String, Value>>,
    pub spec: Option<ClaimSpec>,
}

/// What a claim asks for.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Option<Vec<String>>,
    pub data_source: Option<DataSource>,
    pub resources: Option<ClaimResources>,
    pub selector: Option<LabelSelector>,
    pub storage_class_name: Option<String>,
    pub volume_mode: Option<String>,
    pub volume_name: Option<String>,
}

/// What a new volume is filled from.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataSource {
    pub api_group: Option<String>,
    pub kind: Option<String>,
    pub name: Option<String>,
}

/// A claim's size.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimResources {
    pub limits: Option<BTreeMap<String, Value>>,
    pub requests: Option<BTreeMap<String, Value>>,
}

/// The volumes that a claim may bind to.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LabelSelector {
    pub match_expressions: Option<Vec<LabelRequirement>>,
    pub match_labels: Option<BTreeMap<String, String>>,
}

/// One expression of a selector.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LabelRequirement {
    pub key: Option<String>,
    pub operator: Option<String>,
    pub values: Option<Vec<String>>,
}

/// A Fibre Channel volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FcVolume {
    pub fs_type: Option<String>,
    pub lun: Option<i64>,
    pub read_only: Option<bool>,
    #[serde(rename = "targetWWNs")]
    pub target_wwns: Option<Vec<String>>,
    pub wwids: Option<Vec<String>>,
}

/// A volume of a FlexVolume driver.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FlexVolume {
    pub driver: Option<String>,
    pub fs_type: Option<String>,
    pub options: Option<BTreeMap<String, String>>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
}

/// A Flocker dataset.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FlockerVolume {
    pub dataset_name: Option<String>,
    #[serde(rename = "datasetUUID")]
    pub dataset_uuid: Option<String>,
}

/// A Google Compute Engine disk.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GcePersistentDiskVolume {
    pub fs_type: Option<String>,
    pub partition: Option<i64>,
    pub pd_name: Option<String>,
    pub read_only: Option<bool>,
}

/// A checkout of a Git repository.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GitRepoVolume {
    pub directory: Option<String>,
    pub repository: Option<String>,
    pub revision: Option<String>,
}

/// A GlusterFS mount.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GlusterfsVolume {
    pub endpoints: Option<String>,
    pub path: Option<String>,
    pub read_only: Option<bool>,
}

/// A path on the node.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct HostPathVolume {
    pub path: Option<String>,
    pub r#type: Option<String>,
}

/// An iSCSI disk.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IscsiVolume {
    pub chap_auth_discovery: Option<bool>,
    pub chap_auth_session: Option<bool>,
    pub fs_type: Option<String>,
    pub initiator_name: Option<String>,
    pub iqn: Option<String>,
    pub iscsi_interface: Option<String>,
    pub lun: Option<i64>,
    pub portals: Option<Vec<String>>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
    pub target_portal: Option<String>,
}

/// An NFS mount.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NfsVolume {
    pub path: Option<String>,
    pub read_only: Option<bool>,
    pub server: Option<String>,
}

/// An existing claim.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PersistentVolumeClaimVolume {
    pub claim_name: Option<String>,
    pub read_only: Option<bool>,
}

/// A Photon Controller disk.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PhotonPersistentDiskVolume {
    pub fs_type: Option<String>,
    #[serde(rename = "pdID")]
    pub pd_id: Option<String>,
}

/// A Portworx volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PortworxVolume {
    pub fs_type: Option<String>,
    pub read_only: Option<bool>,
    #[serde(rename = "volumeID")]
    pub volume_id: Option<String>,
}

/// Several sources in one folder.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectedVolume {
    pub default_mode: Option<i64>,
    pub sources: Option<Vec<Projection>>,
}

/// One source of a projected volume. One field is set.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Projection {
    pub config_map: Option<KeysProjection>,
    #[serde(rename = "downwardAPI")]
    pub downward_api: Option<DownwardApiProjection>,
    pub secret: Option<KeysProjection>,
    pub service_account_token: Option<TokenProjection>,
}

/// Keys of a ConfigMap or a Secret.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeysProjection {
    pub items: Option<Vec<KeyToPath>>,
    pub name: Option<String>,
    pub optional: Option<bool>,
}

/// Fields of the pod.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DownwardApiProjection {
    pub items: Option<Vec<DownwardApiFile>>,
}

/// A token of the pod's service account.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenProjection {
    pub audience: Option<String>,
    pub expiration_seconds: Option<i64>,
    pub path: Option<String>,
}

/// A Quobyte mount.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuobyteVolume {
    pub group: Option<String>,
    pub read_only: Option<bool>,
    pub registry: Option<String>,
    pub tenant: Option<String>,
    pub user: Option<String>,
    pub volume: Option<String>,
}

/// A Ceph block device.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RbdVolume {
    pub fs_type: Option<String>,
    pub image: Option<String>,
    pub keyring: Option<String>,
    pub monitors: Option<Vec<String>>,
    pub pool: Option<String>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
    pub user: Option<String>,
}

/// A ScaleIO volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScaleIoVolume {
    pub fs_type: Option<String>,
    pub gateway: Option<String>,
    pub protection_domain: Option<String>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
    pub ssl_enabled: Option<bool>,
    pub storage_mode: Option<String>,
    pub storage_pool: Option<String>,
    pub system: Option<String>,
    pub volume_name: Option<String>,
}

/// A Secret as files.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecretVolume {
    pub default_mode: Option<i64>,
    pub items: Option<Vec<KeyToPath>>,
    pub optional: Option<bool>,
    pub secret_name: Option<String>,
}

/// A StorageOS volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageosVolume {
    pub fs_type: Option<String>,
    pub read_only: Option<bool>,
    pub secret_ref: Option<SecretReference>,
    pub volume_name: Option<String>,
    pub volume_namespace: Option<String>,
}

/// A vSphere volume.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VsphereVolume {
    pub fs_type: Option<String>,
    #[serde(rename = "storagePolicyID")]
    pub storage_policy_id: Option<String>,
    pub storage_policy_name: Option<String>,
    pub volume_path: Option<String>,
}
