<!-- Scores on real codes, with a fixed eps and with no options. The label `clusteringsuite` is the
     score that ClusteringSuite 2.6.9 printed with the same settings (-a), or after its refinement (-ra). -->
<experiment>
  <run name="EPOCH 2" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_2proc.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.983"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="1ms"/><set name="eps" value="0.04"/>
  </run>
  <run name="EPOCH 2" series="EPOCH 2 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_2proc.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.997"/>
  </run>
  <run name="EPOCH 4" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_4proc.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.923"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="1ms"/><set name="eps" value="0.04"/>
  </run>
  <run name="EPOCH 4" series="EPOCH 4 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_4proc.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.949"/>
  </run>
  <run name="EPOCH 8" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_8proc.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.647"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="1ms"/><set name="eps" value="0.04"/>
  </run>
  <run name="EPOCH 8" series="EPOCH 8 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_8proc.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.647"/>
  </run>
  <run name="EPOCH 16" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_16proc.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.739"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="1ms"/><set name="eps" value="0.04"/>
  </run>
  <run name="EPOCH 16" series="EPOCH 16 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_16proc.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.743"/>
  </run>
  <run name="LULESH 4+4" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/lulesh/lulesh_4+4.chop_5it.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.863"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="100us"/><set name="eps" value="0.02"/>
  </run>
  <run name="LULESH 4+4" series="LULESH 4+4 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/lulesh/lulesh_4+4.chop_5it.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.999"/>
  </run>
  <run name="LULESH 7+1" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/lulesh/lulesh_7+1.chop8.prv">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.601"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="100us"/><set name="eps" value="0.04"/>
  </run>
  <run name="LULESH 7+1" series="LULESH 7+1 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/lulesh/lulesh_7+1.chop8.prv">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.893"/>
  </run>
  <run name="ImageMagick 8" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/imagemagick/omp8.prv.gz">
    <label name="method" value="fixed"/><label name="clusteringsuite" value="0.577"/>
    <set name="config" value="instructions-ipc.xml"/><set name="min-duration" value="1ms"/><set name="eps" value="0.02"/>
  </run>
  <run name="ImageMagick 8" series="ImageMagick 8 refined" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/imagemagick/omp8.prv.gz">
    <label name="method" value="refined"/><label name="clusteringsuite" value="0.561"/>
  </run>
  <run name="EPOCH 16" path="${BURSTLINE_TRACES:-../../shared/traces}/paraver/epoch/epoch_16proc.prv.gz">
    <sweep name="eps" values="0.002 0.004 0.008 0.016 0.032 0.064 0.128 0.256"/>
  </run>
  <table name="summary"/>
  <table name="sweeps"/>
  <figure name="runs-sweep" style="ieee"/>
</experiment>
