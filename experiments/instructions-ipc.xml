<!-- The usual two dimensions. Experiments set eps, min-points and min-duration themselves. -->
<clustering_definition duration_filter="0">
  <clustering_algorithm name="DBSCAN"><epsilon>0.04</epsilon><min_points>4</min_points></clustering_algorithm>
  <clustering_parameters>
    <single_event name="instructions" apply_log="yes"><event_type>42000050</event_type></single_event>
    <mixed_events name="ipc" operation="/">
      <event_type_a>42000050</event_type_a>
      <event_type_b>42000059</event_type_b>
    </mixed_events>
  </clustering_parameters>
</clustering_definition>
