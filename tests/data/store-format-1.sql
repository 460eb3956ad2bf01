BEGIN TRANSACTION;
CREATE TABLE audited (
    search TEXT PRIMARY KEY REFERENCES searches (id) ON DELETE CASCADE, manifest TEXT NOT NULL
);
CREATE TABLE goals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT REFERENCES searches (id) ON DELETE CASCADE, name TEXT NOT NULL,
    closed INTEGER NOT NULL, reuse_key TEXT, solver TEXT NOT NULL, args TEXT NOT NULL, tally TEXT NOT NULL,
    UNIQUE (search, name)
);
INSERT INTO "goals" VALUES(1,NULL,'table-a.1',1,'c577fa748c4188b035de22714dd6905792b568b3b038a1796df80dbe2a791b72','sums.exact','{"draft": {"bonus": {"places": [], "thin": []}, "one_sink": false, "entries": []}, "budget": 200}','{"exact":false,"weight":0.0,"claim":null,"unfinished":0,"share_done":1.0,"best":null,"best_score":null,"bound":null,"nodes":270,"seconds":0.1657487869997567}');
INSERT INTO "goals" VALUES(2,NULL,'table-a.2',1,'c7998639d1bc06a4c4fcdddb40819271bfa00a14350631a1a316e952a25e076e','sums.exact','{"tables": [{"bonus": {"places": [], "thin": []}, "one_sink": false, "entries": [[1, "1001"], [2, "1001"], [3, "2001"], [4, "4002"], [5, "7003"], [6, "12004"]]}], "form": null, "threshold": "1000000", "first": 1, "off": []}','{"exact":true,"weight":0.0,"claim":null,"unfinished":0,"share_done":0.9999999999999999,"best":null,"best_score":null,"bound":"1000000","nodes":70,"seconds":0.008841688998472819}');
INSERT INTO "goals" VALUES(3,NULL,'table-a.3',1,'8a9565aa8f87b9c2a7c5c74e075412a7bd409797f562a5ea361597fa3be41f38','sums.exact','{"tables": [{"bonus": {"places": [], "thin": []}, "one_sink": false, "entries": [[1, "1001"], [2, "1001"], [3, "2001"], [4, "4002"], [5, "7003"], [6, "12004"], [7, "18006"], [8, "36011"], [9, "54017"], [10, "108033"]]}], "form": null, "threshold": "1000000", "first": 7, "off": []}','{"exact":true,"weight":0.0,"claim":null,"unfinished":0,"share_done":1.0,"best":null,"best_score":null,"bound":"1000000","nodes":90,"seconds":0.0008248559997809934}');
INSERT INTO "goals" VALUES(4,NULL,'board.1',1,'5bd08206b280a1bcaa9a1ca27e16edcac1b4cf931a2215827333483a3c3ee8e6','sums.exact','{"tables": [{"bonus": {"places": [], "thin": []}, "one_sink": false, "entries": [[1, "1001"], [2, "1001"], [3, "2001"], [4, "4002"], [5, "7003"], [6, "12004"], [7, "18006"], [8, "36011"], [9, "54017"], [10, "108033"]]}], "form": "sums", "threshold": "102", "first": 1, "off": []}','{"exact":true,"weight":0.0,"claim":null,"unfinished":0,"share_done":1.0,"best":[9,4,8,3,7,2,6,1,5,0],"best_score":"108","bound":"108","nodes":14,"seconds":0.00032822400044096867}');
INSERT INTO "goals" VALUES(6,'pcw37v','round-1',0,NULL,'paths.exact','{"aim": "396"}','{"exact":true,"weight":0.0,"claim":null,"unfinished":1,"share_done":0.0,"best":null,"best_score":null,"bound":null,"nodes":0,"seconds":0.0}');
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT NOT NULL,
    goal INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE,
    depth INTEGER NOT NULL, scope TEXT NOT NULL, share REAL NOT NULL, label TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, set_aside INTEGER NOT NULL DEFAULT 0, error TEXT, token TEXT, worker TEXT
);
INSERT INTO "jobs" VALUES(14,'pcw37v',6,0,'[[], [1000]]',1.0,'',0,0,NULL,'a2bf5db143aaee355ca25aaf','vm-16747-cb72');
CREATE TABLE plans (
    search TEXT PRIMARY KEY REFERENCES searches (id) ON DELETE CASCADE, memo TEXT NOT NULL, evidence TEXT NOT NULL
);
INSERT INTO "plans" VALUES('pcw37v','{"bound": "407", "rounds": 0, "nodes": 0, "strides": 1.0, "share": 0.0, "weight": 0.0}','[]');
CREATE TABLE problems (
    key TEXT PRIMARY KEY, puzzle TEXT NOT NULL, board TEXT NOT NULL, neighbours TEXT
);
INSERT INTO "problems" VALUES('sums 3x4 king','sums','3x4','king');
INSERT INTO "problems" VALUES('sums-two-seeds 3x4 king','sums-two-seeds','3x4','king');
INSERT INTO "problems" VALUES('sums-one-seed 3x4 king','sums-one-seed','3x4','king');
INSERT INTO "problems" VALUES('sums 2x5 king','sums','2x5','king');
INSERT INTO "problems" VALUES('sums-two-seeds 2x5 king','sums-two-seeds','2x5','king');
INSERT INTO "problems" VALUES('sums-duel 3x2 king','sums-duel','3x2','king');
INSERT INTO "problems" VALUES('differences 5x6 edge','differences','5x6','edge');
CREATE TABLE proofs (
    problem TEXT PRIMARY KEY REFERENCES problems, version TEXT NOT NULL, bound TEXT NOT NULL, manifest BLOB NOT NULL
);
INSERT INTO "proofs" VALUES('sums 2x5 king','sums-1','108',X'7801D553DB8E9B3010FD15E4D7DAABB131D71FE807B46F0845404C4203766460BBDD28FFDE19C82A4AA4A5DAC7E6C19A198E3D67E69C5C58EBFC504D2C6707DFED8FB39DC4D93BD7327EFBB27B357EEC9C65B9E4EC3CBFBFF706C1E33C8C08F1736F464CBFE3DDC0B5C10F2CE7C1509D4C301D4DD057E314D879A88D0FAA11537F30149CDD3876353EC459ED2ABFC717D45B849935DDE158BBD9D3A3A7CE1EB0B6D0B9B3585A0B891F3E082374B627EB7E5B2C366E183A1A4737A02151A1925112276DD42651526B1D877596A9DA4829A1A9A1CDC4BEF3D39FB5CFABD9EF965D2850B1904AA8E827447994E661F20D2007401CD2B3C458428AD9D8384F0B5933E7F7C6B3BC2824D7252F6039250F97984EC9D512D329B95C623A25872586B2C4C15CD5E3028A0BEBA8D154E1AA44F5A2A89DEB510F2C92002FE6AD6A26ACE25E117F5991EBCDDAD979A99DFBAA218D0A7C783A76A863515E3973D6ECC6CE9E58DE6233C399B193EF162092C171403264A4EE61C899BA5535671A401120E22C0108298C118B08CDCAF28ACDC8582CB773DF53636FC6A3EBD7BD01FD9076DBF911A5C276AE6D6FBC7EB97A1D00177BA6C5E2D6054D7E5FFBC775EBF6C4575EF98564B8A19508B7D0FA111D0ABD8596EA11AE05B9F4732AE9233C12F126FC894C2CB6D04A5E51B8274FD0ACFF87277891A03F528098BC927216C620178F659C451A6442750964B8144274D4D75C84AFFFC345F477FD54BA307C942E15D9165C668FF04C545B70F5A474B5A9B4D4A87479FD0BCFC6998A');
INSERT INTO "proofs" VALUES('differences 5x6 edge','tree-1','407',X'78014D50416EC32010FC0AE25A5B02626C9973A47EA0B7AA8AC02C0E8A0D1198B44DD5BF77491BA5277677869D99FDA22EA6556F54D139797B2C616BCF2946479B3FE47081947D0C54F1869ECBF5BA0092AD770E12840932325359F055F459AF40A223FB07AAC8AA4F40B623905CD60AD6F2DF77A23359749AA116E798B337A8D0501375B2B8537EF4D805F0F3D1C492AA0CD8B9326E3E1FF6E896005A8EC03D09524B3885F81E7038C575F5356737B18E0D6227B81CFAC14937C8C1745DBF33E3280C70CED964981B5BEBD3F6F9AB73017BB81D4930D1B75CB442BE30A9E4A8987C624C31863CB417AA63DC8E5D9E62C24B85B22C0D8DC942BA3773D40BC6787DFBFE01DD9F7A61');
CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT, problem TEXT NOT NULL REFERENCES problems,
    score TEXT NOT NULL, moves TEXT NOT NULL, credit TEXT NOT NULL
);
INSERT INTO "records" VALUES(1,'sums 3x4 king','63','[0,1,2,3,7,6,5,4,8,9,10,11]','{"found_at":"2026-12-25T05:58:13+00:00","finder":"Ada","origin":"submitted","search":null,"job":null,"seed":null}');
INSERT INTO "records" VALUES(2,'sums-two-seeds 3x4 king','63','[0,1,2,3,7,6,5,4,8,9,10,11]','{"found_at":"2026-12-25T05:58:13+00:00","finder":"Ada","origin":"submitted","search":null,"job":null,"seed":null}');
INSERT INTO "records" VALUES(3,'sums-one-seed 3x4 king','63','[0,1,2,3,7,6,5,4,8,9,10,11]','{"found_at":"2026-12-25T05:58:13+00:00","finder":"Ada","origin":"submitted","search":null,"job":null,"seed":null}');
INSERT INTO "records" VALUES(4,'sums 2x5 king','108','[9,4,8,3,7,2,6,1,5,0]','{"found_at":"2026-12-25T05:58:37+00:00","finder":null,"origin":"gridhunt prove sums 2x5 --no-warm-start --cold","search":"sv7tft","job":12,"seed":null}');
INSERT INTO "records" VALUES(5,'sums-two-seeds 2x5 king','108','[9,4,8,3,7,2,6,1,5,0]','{"found_at":"2026-12-25T05:58:37+00:00","finder":null,"origin":"gridhunt prove sums 2x5 --no-warm-start --cold","search":"sv7tft","job":12,"seed":null}');
INSERT INTO "records" VALUES(6,'sums-duel 3x2 king','-2','[2,4,1,0,3,5]','{"found_at":"2026-12-25T05:59:02+00:00","finder":null,"origin":"gridhunt solve sums-duel 3x2 --cold","search":"2gtuau","job":null,"seed":null}');
CREATE TABLE regions (
    search TEXT NOT NULL REFERENCES searches (id) ON DELETE CASCADE, label TEXT NOT NULL,
    open INTEGER NOT NULL, done INTEGER NOT NULL, pruned INTEGER NOT NULL, best TEXT, UNIQUE (search, label)
);
INSERT INTO "regions" VALUES('sv7tft','draft table',0,1,10,NULL);
INSERT INTO "regions" VALUES('sv7tft','whole board',0,1,0,'108');
INSERT INTO "regions" VALUES('2gtuau','start',0,1,0,NULL);
INSERT INTO "regions" VALUES('pcw37v','',1,0,0,NULL);
CREATE TABLE results (
    goal INTEGER NOT NULL REFERENCES goals ON DELETE CASCADE, scope TEXT NOT NULL, bound TEXT, nodes INTEGER NOT NULL,
    data TEXT
);
INSERT INTO "results" VALUES(1,'null',NULL,270,'{"bonus": {"places": [], "thin": []}, "one_sink": false, "entries": [[1, "1001"], [2, "1001"], [3, "2001"], [4, "4002"], [5, "7003"], [6, "12004"], [7, "18006"], [8, "36011"], [9, "54017"], [10, "108033"]]}');
INSERT INTO "results" VALUES(2,'"0:0-2"','1000000',1,NULL);
INSERT INTO "results" VALUES(2,'"0:2-3"','1000000',4,NULL);
INSERT INTO "results" VALUES(2,'"0:3-4"','1000000',12,NULL);
INSERT INTO "results" VALUES(2,'"0:4-5"','1000000',18,NULL);
INSERT INTO "results" VALUES(2,'"0:5-6"','1000000',14,NULL);
INSERT INTO "results" VALUES(2,'"0:6-"','1000000',21,NULL);
INSERT INTO "results" VALUES(3,'"0:0-8"','1000000',33,NULL);
INSERT INTO "results" VALUES(3,'"0:8-9"','1000000',19,NULL);
INSERT INTO "results" VALUES(3,'"0:9-a"','1000000',24,NULL);
INSERT INTO "results" VALUES(3,'"0:a-"','1000000',14,NULL);
INSERT INTO "results" VALUES(4,'""','108',14,NULL);
CREATE TABLE searches (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, identity TEXT,
    ledger TEXT NOT NULL
);
INSERT INTO "searches" VALUES(1,'sv7tft','done',NULL,'{"id":"sv7tft","request":{"puzzle":"sums","board":"2x5","neighbours":"king","kind":"prove","method":"auto","time":null,"target":null,"seed":968716808,"prefix":[],"start":null,"cold":true,"warm_start":false,"memory":2147483648,"priority":0,"manifest":null,"sample":null,"adopt":false},"created_at":"2026-12-25T05:58:14+00:00","holder":"5cc93561106b73a4","state":"done","reason":"finished","resumable":false,"deadline":null,"seconds":0.41715990400007286,"seconds_to_best":0.41715990400007286,"worker_seconds":0.17574355599845148,"nodes":444,"best":[9,4,8,3,7,2,6,1,5,0],"credit":{"found_at":"2026-12-25T05:58:37+00:00","finder":null,"origin":"gridhunt prove sums 2x5 --no-warm-start --cold","search":"sv7tft","job":12,"seed":null},"bound":"108","known_bound":null,"share":1.0,"details":{"exact_states":444,"proof_version":"sums-1"},"compiling":false,"jobs_open":0,"jobs_running":1,"jobs_failed":0,"jobs_done":12}');
INSERT INTO "searches" VALUES(2,'2gtuau','done',NULL,'{"id":"2gtuau","request":{"puzzle":"sums-duel","board":"3x2","neighbours":"king","kind":"solve","method":"auto","time":null,"target":null,"seed":70104307,"prefix":[],"start":null,"cold":true,"warm_start":true,"memory":2147483648,"priority":0,"manifest":null,"sample":null,"adopt":false},"created_at":"2026-12-25T05:58:39+00:00","holder":"438d08e81b01827c","state":"done","reason":"finished","resumable":false,"deadline":null,"seconds":0.1627982330001032,"seconds_to_best":0.1627982330001032,"worker_seconds":0.07015334199968493,"nodes":266,"best":[2,4,1,0,3,5],"credit":{"found_at":"2026-12-25T05:59:02+00:00","finder":null,"origin":"gridhunt solve sums-duel 3x2 --cold","search":"2gtuau","job":null,"seed":null},"bound":"-2","known_bound":null,"share":1.0,"details":{},"compiling":true,"jobs_open":0,"jobs_running":1,"jobs_failed":0,"jobs_done":1}');
INSERT INTO "searches" VALUES(3,'pcw37v','done','(''prove'', ''differences 5x6'', (), True, False)','{"id":"pcw37v","request":{"puzzle":"differences","board":"5x6","neighbours":"edge","kind":"prove","method":"auto","time":0.02,"target":null,"seed":141891134,"prefix":[],"start":null,"cold":true,"warm_start":false,"memory":2147483648,"priority":0,"manifest":null,"sample":null,"adopt":false},"created_at":"2026-12-25T05:59:04+00:00","holder":"d895df9ac3d704fa","state":"done","reason":"time","resumable":true,"deadline":0.02,"seconds":0.028966728999876068,"seconds_to_best":0.0,"worker_seconds":0.0,"nodes":0,"best":null,"credit":null,"bound":"407","known_bound":null,"share":0.0,"details":{"proof_version":"tree-1"},"compiling":true,"jobs_open":1,"jobs_running":1,"jobs_failed":0,"jobs_done":0}');
CREATE TABLE timeline (
    id INTEGER PRIMARY KEY AUTOINCREMENT, search TEXT NOT NULL REFERENCES searches (id) ON DELETE CASCADE,
    seconds REAL NOT NULL, score TEXT, bound TEXT
);
INSERT INTO "timeline" VALUES(1,'sv7tft',0.0,NULL,'236');
INSERT INTO "timeline" VALUES(2,'sv7tft',0.37,NULL,'108');
INSERT INTO "timeline" VALUES(3,'sv7tft',0.417,'108','108');
INSERT INTO "timeline" VALUES(4,'pcw37v',0.0,NULL,'407');
CREATE INDEX records_by_problem ON records (problem, id);
CREATE INDEX searches_by_state ON searches (state);
CREATE INDEX timeline_by_search ON timeline (search, id);
CREATE INDEX goals_by_reuse_key ON goals (reuse_key) WHERE reuse_key IS NOT NULL;
CREATE INDEX jobs_by_goal ON jobs (goal);
CREATE INDEX jobs_waiting ON jobs (search, goal, depth DESC, id) WHERE token IS NULL AND NOT set_aside;
CREATE INDEX jobs_leased ON jobs (search) WHERE token IS NOT NULL;
CREATE INDEX jobs_troubled ON jobs (search) WHERE error IS NOT NULL;
CREATE INDEX results_by_goal ON results (goal);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('records',6);
INSERT INTO "sqlite_sequence" VALUES('searches',3);
INSERT INTO "sqlite_sequence" VALUES('timeline',4);
INSERT INTO "sqlite_sequence" VALUES('goals',6);
INSERT INTO "sqlite_sequence" VALUES('jobs',14);
COMMIT;
PRAGMA user_version = 1;
