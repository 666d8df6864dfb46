//! What a pod, or the template of one, refers to.

use crate::kubernetes::{
    CLAIM, CONFIG_MAP, Container, DataReference, KeyPath, PRIORITY_CLASS, PodSpec, PodVolume, RUNTIME_CLASS, SECRET,
    SERVICE_ACCOUNT, VolumeSource,
};
use crate::{Dependency, Part, Purpose, Stated};

impl PodSpec {
    /// Everything that its pods need in order to be created and to start.
    pub fn dependencies(&self) -> Vec<Dependency> {
        let containers = || self.init_containers.iter().chain(&self.containers);
        let mut all: Vec<_> = containers().flat_map(environment).collect();
        for volume in &self.volumes {
            let mounts = containers().flat_map(|it| &it.volume_mounts).filter(|mount| mount.name == volume.name);
            // An expression is known only in the container, so it may stand for any of the files.
            let sub_paths = mounts.filter_map(|it| it.sub_path.stated().or(it.sub_path_expr.stated().map(|_| "")));
            of_volume(volume, &sub_paths.collect::<Vec<_>>(), &mut all);
        }
        let account = self.service_account_name.stated().or(self.service_account.stated()).unwrap_or("default");
        all.extend(
            self.image_pull_secrets.iter().filter_map(|it| Dependency::on(SECRET, &it.name, Purpose::ImagePull)),
        );
        all.extend(Dependency::on(SERVICE_ACCOUNT, account, Purpose::Account));
        all.extend(Dependency::on_cluster_wide(PRIORITY_CLASS, &self.priority_class_name, Purpose::Class));
        all.extend(Dependency::on_cluster_wide(RUNTIME_CLASS, &self.runtime_class_name, Purpose::Class));
        all
    }
}

fn environment(container: &Container) -> impl Iterator<Item = Dependency> {
    let single = container.env.iter().filter_map(|variable| variable.value_from.as_deref());
    let single = single.flat_map(|from| [(CONFIG_MAP, &from.config_map_key_ref), (SECRET, &from.secret_key_ref)]);
    let whole =
        container.env_from.iter().flat_map(|from| [(CONFIG_MAP, &from.config_map_ref), (SECRET, &from.secret_ref)]);
    let single = single.filter_map(|(kind, reference)| {
        let reference = reference.as_ref()?;
        let on = Dependency::on(kind, &reference.name, Purpose::Environment)?;
        Some(on.with_part(key(&reference.key)).optional_if(reference.optional))
    });
    single.chain(whole.filter_map(|(kind, reference)| {
        let DataReference { name, optional } = reference.as_ref()?;
        Some(Dependency::on(kind, name, Purpose::Environment)?.optional_if(*optional))
    }))
}

fn of_volume(volume: &PodVolume, sub_paths: &[&str], all: &mut Vec<Dependency>) {
    for (source, settings) in &volume.sources {
        match source.as_str() {
            "configMap" => files(CONFIG_MAP, &settings.name, settings, sub_paths, all),
            "secret" => files(SECRET, &settings.secret_name, settings, sub_paths, all),
            "projected" => {
                let parts = settings.sources.iter().flat_map(|it| [(CONFIG_MAP, &it.config_map), (SECRET, &it.secret)]);
                for (kind, part) in parts {
                    part.iter().for_each(|part| files(kind, &part.name, part, sub_paths, all));
                }
            }
            "persistentVolumeClaim" => all.extend(Dependency::on(CLAIM, &settings.claim_name, Purpose::Volume)),
            "ephemeral" => all.extend(settings.volume_claim_template.iter().filter_map(|claim| claim.class())),
            _ => {
                let names = [&settings.secret_name, &settings.secret_ref.name, &settings.node_publish_secret_ref.name];
                all.extend(
                    names.into_iter().filter_map(|name| Dependency::on(SECRET, name, Purpose::VolumeCredentials)),
                );
            }
        }
    }
}

/// A ConfigMap or a Secret as files. An empty one of `sub_paths` stands for any file.
fn files(kind: &str, name: &str, source: &VolumeSource, sub_paths: &[&str], all: &mut Vec<Dependency>) {
    let Some(whole) = Dependency::on(kind, name, Purpose::Volume).map(|it| it.optional_if(source.optional)) else {
        return;
    };
    // The kubelet makes an empty directory of a `subPath` that is not there, so the pod starts all the same.
    let fixed = |name: &str| Dependency { purpose: Purpose::SubPath, part: key(name), optional: true, ..whole.clone() };
    if source.items.is_empty() {
        all.extend(sub_paths.iter().map(|path| fixed(path)));
        return all.push(whole);
    }
    for KeyPath { key: name, path } in &source.items {
        let holds = |sub_path: &&str| {
            sub_path.is_empty()
                || path.strip_prefix(*sub_path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        all.extend(sub_paths.iter().any(holds).then(|| fixed(name)));
        all.push(whole.clone().with_part(key(name)));
    }
}

fn key(name: &str) -> Option<Part> {
    name.stated().map(|name| Part::Key(name.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::from_value;

    #[test]
    fn every_way_to_name_another_object_is_found() {
        let spec = qd_manifest::read(
            "
            serviceAccount: old
            priorityClassName: high
            runtimeClassName: gvisor
            imagePullSecrets: [{name: registry}]
            initContainers: [{envFrom: [{secretRef: {name: all, optional: true}}]}]
            containers:
              - env: [{name: A, value: b}, {name: B, valueFrom: {configMapKeyRef: {name: one, key: b}}}]
                volumeMounts: [{name: plain, subPath: app.conf}, {name: mixed, subPath: tls}]
            volumes:
              - {name: plain, configMap: {name: files}}
              - name: mixed
                projected: {sources: [{secret: {name: pair, items: [{key: crt, path: tls/crt}, {key: ca, path: tlsca}]}}]}
              - {name: data, persistentVolumeClaim: {claimName: data}}
              - {name: vault, csi: {nodePublishSecretRef: {name: login}}}
              - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
            ",
        );
        let found = from_value::<PodSpec>(&spec.unwrap()[0].value).dependencies();
        let shown = |it: &Dependency| {
            let key = if let Some(Part::Key(key)) = &it.part { format!("[{key}]") } else { String::new() };
            format!(
                "{:?} {} {}{key}{}",
                it.purpose,
                it.kind.name(),
                it.name().unwrap(),
                if it.optional { "?" } else { "" }
            )
        };
        assert_eq!(
            found.iter().map(shown).collect::<Vec<_>>(),
            [
                "Environment Secret all?",
                "Environment ConfigMap one[b]",
                "SubPath ConfigMap files[app.conf]?",
                "Volume ConfigMap files",
                "SubPath Secret pair[crt]?",
                "Volume Secret pair[crt]",
                "Volume Secret pair[ca]",
                "Volume PersistentVolumeClaim data",
                "VolumeCredentials Secret login",
                "Class StorageClass fast",
                "ImagePull Secret registry",
                "Account ServiceAccount old",
                "Class PriorityClass high",
                "Class RuntimeClass gvisor",
            ]
        );
    }
}
