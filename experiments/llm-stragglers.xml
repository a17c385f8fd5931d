<!-- ByteDance's three labelled LLM training runs. The labels hold what their authors published. -->
<experiment>
  <run name="AR" path="${BURSTLINE_TRACES:-../../shared/traces}/megatron/bytedance-AR">
    <label name="truth" value="one slow worker"/>
    <label name="published" value="1.973"/>
  </run>
  <run name="ST" path="${BURSTLINE_TRACES:-../../shared/traces}/megatron/bytedance-ST">
    <label name="truth" value="a heavy last stage"/>
    <label name="published" value="1.179"/>
  </run>
  <run name="SE" path="${BURSTLINE_TRACES:-../../shared/traces}/megatron/bytedance-SE">
    <label name="truth" value="uneven sequences"/>
    <label name="published" value="1.537"/>
  </run>
  <table name="findings"/>
  <table name="whatif"/>
  <figure name="heatmap" style="ieee" run="AR" file="heatmap-AR"/>
  <figure name="heatmap" style="ieee" run="SE" file="heatmap-SE"/>
</experiment>
