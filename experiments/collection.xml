<?xml version="1.0" encoding="UTF-8"?>
<!-- What to collect on an Ascend cluster when looking for a slow node or link.
     Check it:     burstline collection experiments/collection.xml
     The format is described in docs/collection.md. -->
<collection product="Atlas A2" glibc="2.35">
  <option name="ACL_PROF_STORAGE_LIMIT" value="2000MB"/>

  <!-- On-chip memory and last-level cache; `previous` is the rate of the last collection. -->
  <option name="ACL_PROF_SYS_HARDWARE_MEM_FREQ" value="50" previous="50"/>
  <option name="ACL_PROF_LLC_MODE" value="read"/>

  <!-- Between hosts: NIC and RoCE. Within a host: HCCS and PCIe. -->
  <option name="ACL_PROF_SYS_IO_FREQ" value="100"/>
  <option name="ACL_PROF_SYS_INTERCONNECTION_FREQ" value="50"/>

  <!-- Other processes that compete for the host. -->
  <option name="ACL_PROF_HOST_SYS_USAGE" value="cpu,mem"/>
  <option name="ACL_PROF_HOST_SYS_USAGE_FREQ" value="10"/>

  <ai-core mode="task-based" metrics="PipeUtilization"/>
  <ai-cpu/>
</collection>
