//! Everything that the window may ask for. The work itself is the console's.

mod access;
mod across;
mod application_map;
mod changes;
mod cluster;
mod compare;
mod connections;
mod dashboards;
mod dock;
mod drafts;
mod fate;
mod fate_flow;
mod fate_running;
mod fate_safety;
mod fleet;
mod helm;
mod placement;
mod podling;
mod practice;
mod reach;
mod render;
mod support;
mod tables;
mod timeline;
mod troubleshooting;
mod upgrade;
pub mod window;

use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

/// Every command and event, for Tauri to register and for the TypeScript bindings.
pub fn api() -> Builder<tauri::Wry> {
    let builder = Builder::new()
        .disable_serde_phases()
        .error_handling(ErrorHandlingMode::Throw)
        .constant("INVISIBLE", qd_model::invisible::INVISIBLE)
        .constant("HARMLESS", qd_model::invisible::HARMLESS)
        .events(collect_events![crate::menu::MenuChosen]);
    builder.constant("SAMPLE", qd_console::connection::SAMPLE).commands(collect_commands![
        access::watch_who_can,
        access::watch_abilities,
        access::watch_role_holders,
        access::watch_access_choices,
        across::watch_table_across,
        across::watch_search_across,
        across::watch_attention_across,
        application_map::watch_application_map,
        changes::propose_action,
        changes::propose_undo,
        changes::propose_continue,
        changes::answer_review,
        changes::apply_review,
        changes::watch_review_progress,
        changes::cancel_review,
        changes::cancel_change,
        changes::settled_change,
        changes::watch_change,
        changes::watch_history,
        changes::change_diff,
        changes::replicas,
        changes::revisions,
        troubleshooting::finalizers,
        troubleshooting::namespace_remains,
        troubleshooting::debug_choices,
        troubleshooting::watch_sizes,
        changes::keychain_notice,
        changes::history_retention,
        changes::count_expired,
        changes::set_history_retention,
        dashboards::watch_failed_views,
        cluster::watch_usage,
        cluster::denials,
        cluster::add_server,
        cluster::watch_sign_ins,
        cluster::cancel_sign_in,
        compare::compare_choices,
        compare::watch_comparison,
        compare::compared_objects,
        compare::compared_detail,
        compare::propose_compared,
        compare::propose_take,
        helm::watch_release_state,
        helm::watch_release_objects,
        helm::release_revisions,
        helm::release_difference,
        helm::release_upgrade_start,
        helm::release_values,
        helm::propose_release_action,
        render::packages,
        render::chart_choices,
        render::render_package,
        render::rendering,
        render::rendered_source,
        connections::watch_connections,
        connections::connect,
        connections::reconnect,
        connections::disconnect,
        connections::reload_connections,
        connections::open_folder,
        connections::configure_connection,
        connections::arrange_connections,
        connections::watch_kubeconfigs,
        connections::add_kubeconfig,
        connections::remove_kubeconfig,
        connections::remove_connection,
        connections::reset_sample,
        dashboards::watch_table,
        tables::new_column,
        tables::label_keys,
        tables::matching_keys,
        tables::ticked_rows,
        tables::export_table,
        dashboards::watch_overview,
        dashboards::watch_detail,
        dashboards::watch_namespaces,
        dashboards::watch_found,
        dashboards::close_view,
        dashboards::reveal,
        practice::watch_practice,
        practice::start_practice,
        practice::stop_practice,
        drafts::open_draft,
        drafts::import_draft,
        drafts::export_draft,
        drafts::watch_draft,
        drafts::watch_draft_consequences,
        drafts::watch_drafts,
        drafts::change_draft,
        drafts::complete_draft,
        drafts::discard_draft,
        drafts::propose_draft,
        drafts::retire_draft,
        dock::watch_logs,
        dock::move_log_window,
        dock::save_logs,
        dock::open_terminal,
        dock::send_to_terminal,
        dock::terminal_shown,
        dock::declared_ports,
        dock::start_forward,
        dock::watch_forwards,
        placement::watch_placement,
        placement::watch_party_placement,
        placement::watch_node_what_if,
        placement::propose_what_if,
        placement::container_requests,
        placement::save_snapshot,
        placement::watch_storage,
        placement::propose_storage_kinds,
        placement::propose_storage_claim,
        fate::watch_federation,
        fate::watch_installed_parties,
        fate::propose_repair,
        fate::propose_route_test,
        fate::peering_card,
        fate::save_peering_card,
        fate::design_choices,
        fate::preview_design,
        fate::propose_design,
        fate::add_kubefate,
        fate_running::watch_installed_kubefates,
        fate_running::connect_kubefate,
        fate_running::connect_kubefate_install,
        fate_running::party_site,
        fate_running::watch_party_services,
        fate_running::watch_party_causes,
        fate_running::forward_party_page,
        fate_running::connect_party_flow,
        fate::propose_kubefate_install,
        fate::propose_stop_job,
        fate::propose_chart_upload,
        fate::service_records,
        fate_flow::add_fate_flow,
        fate_flow::watch_flow_job,
        fate_flow::flow_job_log,
        fate_flow::propose_flow_job_action,
        fate_flow::choose_table_file,
        fate_flow::propose_table_upload,
        fate_safety::upgrade_guide,
        fate_safety::propose_upgrade,
        fate_safety::certificate_overview,
        fate_safety::propose_certificates,
        fleet::watch_fleet_workloads,
        fleet::watch_fleet_preview,
        fleet::watch_fleet_received,
        fleet::watch_fleet_scaled,
        fleet::watch_fleet_copies,
        fleet::watch_member_fits,
        fleet::watch_fleet_what_if,
        fleet::watch_fleet_draft,
        fleet::propose_join,
        podling::add_podling,
        podling::add_pod_agents,
        podling::watch_podling_draft,
        podling::propose_prune,
        podling::propose_deregister,
        podling::worker_log,
        reach::watch_reach_matrix,
        reach::watch_reach_cell,
        reach::watch_reach_answer,
        timeline::record_changes,
        timeline::watch_timeline,
        timeline::timeline_difference,
        timeline::compare_revisions,
        upgrade::watch_upgrade_check,
        window::start,
        window::set_preference,
        window::open_url,
    ])
}
