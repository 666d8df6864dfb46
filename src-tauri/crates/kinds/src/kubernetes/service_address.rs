//! ServiceCIDRs and IPAddresses.

use qd_model::kubernetes::{IpAddress, SERVICE, ServiceCidr};
use qd_model::{Cell, Column, Key, Row, Stated};
use qd_spec::{Area, Kind, NameSyntax};

use crate::kubernetes::KubernetesApi;

pub(super) struct ServiceCidrKind;

impl Kind for ServiceCidrKind {
    type Model = ServiceCidr;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("CIDRs")]
    }

    fn row(ServiceCidr { spec, .. }: &ServiceCidr) -> Row {
        Row::new([Cell::text(spec.cidrs.join(","))])
    }
}

pub(super) struct IpAddressKind;

impl Kind for IpAddressKind {
    type Model = IpAddress;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Parent ref").unspaced()]
    }

    fn row(IpAddress { spec, .. }: &IpAddress) -> Row {
        let Some(holder) = &spec.parent_ref else { return Row::new([Cell::Empty]) };
        let group = holder.group.stated().map(|group| format!(".{group}")).unwrap_or_default();
        let resource = format!("{}{group}", holder.resource).to_lowercase();
        let key = Key::named(&holder.namespace, &holder.name);
        let text = format!("{resource}/{key}");
        Row::new([if resource == "services" { Cell::link(text, SERVICE, key) } else { Cell::text(text) }])
    }
}
