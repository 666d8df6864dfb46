//! The server's own table stands in where a kind's columns are known nowhere else.

use qd_console::table::TableView;
use qd_model::Availability;
use serde_json::{Value, json};

use super::table::Connected;
use super::{Fault, LAB, eventually, kubectl, proxied, seed};

fn buoy(name: &str, depth: i64) -> Value {
    let (metadata, spec) =
        (json!({"name": name, "namespace": "printed"}), json!({"depth": depth, "due": "2999-01-01T00:00:00Z"}));
    json!({"apiVersion": "printed.test/v1", "kind": "Buoy", "metadata": metadata, "spec": spec})
}

/// The column ids and then each row, without the namespace and the age.
fn lines(view: &TableView) -> Vec<String> {
    let line = |cells: Vec<&str>| [&cells[..1], &cells[2..cells.len() - 1]].concat().join(" | ");
    let rows = view.rows.iter().map(|row| row.cells.iter().map(|cell| cell.text()).collect());
    [view.columns.iter().map(|column| &*column.id).collect()].into_iter().chain(rows).map(line).collect()
}

fn define_buoys(group: &str) {
    let version = json!({
        "name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        "additionalPrinterColumns": [
            {"name": "Depth", "type": "integer", "jsonPath": ".spec.depth", "description": "In metres."},
            {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
            {"name": "Due", "type": "date", "jsonPath": ".spec.due"},
        ],
    });
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("buoys.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": "Buoy", "plural": "buoys"}, "versions": [version]},
    });
    LAB.create(&[definition]).unwrap();
    kubectl(&LAB, &format!("wait --for=condition=Established crd/buoys.{group} --timeout=120s"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_definition_that_cannot_be_read_again_keeps_its_columns() {
    const DEFINITION: &str = "/customresourcedefinitions/buoys.kept.test";
    define_buoys("kept.test");
    let (proxy, connected) = proxied("kept-columns").await;
    let columns = || connected.session.served("Buoy.kept.test").map_or(0, |kind| kind.printer_columns.len());
    eventually("its columns", async || {
        connected.session.read_columns(&"Buoy.kept.test".into()).await;
        columns() > 0
    })
    .await;

    proxy.inject(DEFINITION, Fault::LostReply);
    let before = proxy.arrivals(DEFINITION).len();
    // Reads of one definition take turns, so a later one shows that a failed one has ended.
    eventually("some failed reads", async || {
        kubectl(&LAB, &format!("annotate crd buoys.kept.test --overwrite at={}", jiff::Timestamp::now()));
        proxy.arrivals(DEFINITION).len() > before + 3
    })
    .await;
    assert!(columns() > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_user_who_may_not_list_definitions_gets_the_columns_from_the_server() {
    seed(&LAB, "printed");
    define_buoys("printed.test");
    LAB.create(&[buoy("red", 4)]).unwrap();
    kubectl(&LAB, "create clusterrole buoy-reader --verb=list,watch --resource=buoys.printed.test");
    kubectl(&LAB, "create clusterrolebinding buoy-reader --clusterrole=buoy-reader --user=buoy-reader");

    let connected = Connected::to(&LAB, json!({"token": LAB.admin_token(), "as": "buoy-reader"})).await;
    let mut table = connected.table("Buoy.printed.test", "printed");
    let listed = table.until(|view| view.freshness.availability == Availability::Complete).await;
    assert_eq!(lines(&listed), ["name | depth | due", "red | 4 | 2999-01-01T00:00:00Z"]);
    assert!(connected.session.served("Buoy.printed.test").unwrap().printer_columns.is_empty());

    LAB.create(&[buoy("green", 9)]).unwrap();
    kubectl(&LAB, "delete buoys.printed.test red -n printed");
    table.until(|view| lines(view) == ["name | depth | due", "green | 9 | 2999-01-01T00:00:00Z"]).await;

    let removal = r#"[{"op":"remove","path":"/spec/versions/0/additionalPrinterColumns/2"}]"#;
    kubectl(&LAB, &format!("patch crd buoys.printed.test --type=json -p {removal}"));
    // Only an event tells of the new columns, and the server takes a moment to print with them.
    eventually("the new columns", async || {
        kubectl(
            &LAB,
            &format!("annotate buoys.printed.test green -n printed --overwrite at={}", jiff::Timestamp::now()),
        );
        lines(&table.until(|_| true).await) == ["name | depth", "green | 9"]
    })
    .await;
}
