-- Figure: an experiment's POP efficiencies against the rank count
-- script factors
CREATE TEMP TABLE sizes AS
SELECT * FROM main.scaling WHERE series = coalesce(
    (SELECT series FROM runs WHERE series IN (SELECT series FROM main.scaling)), (SELECT series FROM main.scaling));

-- rows factors
SELECT ranks, global_eff, load_balance, comm_eff, ipc_scal, ins_scal, freq_scal FROM sizes;

-- list series
VALUES ('global'), ('load balance'), ('communication'), ('IPC'), ('instructions'), ('frequency');

-- ticks x
SELECT ranks, ranks FROM sizes;

-- values
SELECT 'efficiency, ' || kind || ' scaling' AS y_name, iif(count(ipc_scal), 6, 3) AS shown FROM sizes;
