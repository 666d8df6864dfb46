//! The messages of a pod's volumes. Each type of source has one of its own, and all are read into one model.

use std::collections::BTreeMap;

use super::common::{label_selector, local_reference, object_meta, resource_requirements};
use super::wire::{Wire, boxed, inline, list, messages, plain, some, texts};
use crate::kubernetes::{Claim, ClaimSpec, KeyPath, ObjectReference, PodVolume, Projection, VolumeSource};

type Reader = fn(&mut VolumeSource, Wire<'_>);

/// The types of source, in the order of their numbers, which start at 1.
const SOURCES: [(&str, Reader); 30] = [
    ("hostPath", host_path),
    ("emptyDir", no_settings),
    ("gcePersistentDisk", gce_persistent_disk),
    ("awsElasticBlockStore", aws_elastic_block_store),
    ("gitRepo", no_settings),
    ("secret", secret),
    ("nfs", file_server),
    ("iscsi", iscsi),
    ("glusterfs", file_server),
    ("persistentVolumeClaim", persistent_volume_claim),
    ("rbd", rbd),
    ("flexVolume", flex_volume),
    ("cinder", cinder),
    ("cephfs", cephfs),
    ("flocker", no_settings),
    ("downwardAPI", downward_api),
    ("fc", fibre_channel),
    ("azureFile", azure_file),
    ("configMap", named_files),
    ("vsphereVolume", no_settings),
    ("quobyte", quobyte),
    ("azureDisk", azure_disk),
    ("photonPersistentDisk", no_settings),
    ("portworxVolume", portworx),
    ("scaleIO", scale_io),
    ("projected", projected),
    ("storageos", storage_os),
    ("csi", csi),
    ("ephemeral", ephemeral),
    ("image", no_settings),
];

messages! {
    volume: PodVolume { 1 name, 2 sources: sources }

    host_path: VolumeSource { 1 path; .. }
    gce_persistent_disk: VolumeSource { 1 pd_name, 4 read_only; .. }
    aws_elastic_block_store: VolumeSource { 1 volume_id, 4 read_only; .. }
    secret: VolumeSource { 1 secret_name, 2 items: list(key_to_path), 4 optional; .. }
    file_server: VolumeSource { 2 path, 3 read_only; .. }
    iscsi: VolumeSource { 2 iqn, 6 read_only, 10 secret_ref: local_reference; .. }
    persistent_volume_claim: VolumeSource { 1 claim_name, 2 read_only; .. }
    rbd: VolumeSource { 2 image, 4 pool, 7 secret_ref: local_reference, 8 read_only; .. }
    flex_volume: VolumeSource { 3 secret_ref: local_reference, 4 read_only; .. }
    cinder: VolumeSource { 1 volume_id, 3 read_only, 4 secret_ref: local_reference; .. }
    cephfs: VolumeSource { 2 path, 5 secret_ref: local_reference, 6 read_only; .. }
    downward_api: VolumeSource { 1 items: list(downward_api_file); .. }
    fibre_channel: VolumeSource { 4 read_only; .. }
    azure_file: VolumeSource { 1 secret_name, 3 read_only; .. }
    named_files: VolumeSource { 1 name: inline(plain), 2 items: list(key_to_path), 4 optional; .. }
    quobyte: VolumeSource { 3 read_only; .. }
    azure_disk: VolumeSource { 5 read_only; .. }
    portworx: VolumeSource { 1 volume_id, 3 read_only; .. }
    scale_io: VolumeSource { 3 secret_ref: local_reference, 10 read_only; .. }
    projected: VolumeSource { 1 sources: list(projection); .. }
    storage_os: VolumeSource { 4 read_only, 5 secret_ref: local_reference; .. }
    csi: VolumeSource { 2 read_only, 5 node_publish_secret_ref: local_reference; .. }
    ephemeral: VolumeSource { 1 volume_claim_template: boxed(claim_template); .. }

    key_to_path: KeyPath { 1 key, 2 path }
    downward_api_file: KeyPath { 1 path; key: _ }
    projection: Projection { 1 secret: boxed(named_files), 3 config_map: boxed(named_files) }
    claim_template: Claim { 1 metadata: object_meta, 2 spec: claim_spec; status: _ }
    claim_spec: ClaimSpec {
        1 access_modes: texts, 2 resources: resource_requirements, 3 volume_name, 4 selector: some(label_selector),
        5 storage_class_name, 6 volume_mode, 7 data_source: boxed(typed_reference),
        8 data_source_ref: boxed(typed_reference), 9 volume_attributes_class_name
    }
    typed_reference: ObjectReference { 2 kind, 3 name, 4 namespace; api_version: _, uid: _, controller: _ }
}

fn sources(sources: &mut BTreeMap<String, VolumeSource>, message: Wire<'_>) {
    for (number, settings) in message.fields() {
        let known = usize::try_from(number).ok().and_then(|number| SOURCES.get(number.checked_sub(1)?).copied());
        // A volume with no source at all would count as an empty directory.
        let (name, read) = known.unwrap_or(("unknown", no_settings));
        read(sources.entry(name.to_owned()).or_default(), settings);
    }
}

fn no_settings(_: &mut VolumeSource, _: Wire<'_>) {}
