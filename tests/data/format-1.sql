CREATE TABLE format (version BIGINT PRIMARY KEY);
INSERT INTO format VALUES (1);
INSERT INTO setting VALUES ('identity', '5b1f6c0e-3f0c-4a57-9d55-0a4e5a3c1f01');

INSERT INTO audience VALUES ('aa', '{"people":["a0000000-0000-0000-0000-000000000001","a0000000-0000-0000-0000-000000000003"],"unknown":false,"all_members":false}');
INSERT INTO audience_member VALUES ('a0000000-0000-0000-0000-000000000001', 'aa'), ('a0000000-0000-0000-0000-000000000003', 'aa');

INSERT INTO delivery VALUES (
    '019b7000000070008000000000000001a0', 1767100000000, 'room', 40, 'a0000000-0000-0000-0000-000000000003',
    'Which agency books train tickets?', '1', '19:1', '19:1', '0', 'aa', NULL, '19:1',
    '{"place":{"service_url":"{cloud}/teams/","conversation":"19:1","room":"Chat","bot":"28:bot"},"locale":"English",
      "answer":{"voice":"Quoted","lines":[{"kind":"paragraph","text":"Tickets are booked.","is_key":true,"cites":[0]}],
        "citations":[{"source":0,"page":null,"heading":null,"url":null,"excerpt":"Tickets are booked.","context":"Tickets are booked."}],
        "sources":[{"document":"d0000000-0000-4000-8000-000000000001","version":"v1","source":"staff","path":"travel policy.md",
          "title":"Travel policy","format":"markdown","url":null,"protection":{"readers":[["members"]],
          "label":{"id":"1a000000-0000-4000-8000-000000000001","name":"General","description":"","parent":null,"rank":{"top":1,"sub":null}}}}]},
      "at":"2025-12-30T13:06:40Z","is_demanded":false}',
    1767100030000,
    '{"front":"teams","route":"room","documents":[{"document":"d0000000-0000-4000-8000-000000000001","source":"staff",
      "path":"travel policy.md","version":"v1","label_id":"1a000000-0000-4000-8000-000000000001","label":"General"}],
      "reasons":["everyone who could see it may read every source"],
      "amendments":[{"at":"2025-12-30T14:00:00Z","action":"relabelled","reason":"its label is now General"}]}'
);
INSERT INTO delivery_source VALUES (
    'd0000000-0000-4000-8000-000000000001', '019b7000000070008000000000000001a0', '1a000000-0000-4000-8000-000000000001'
);
INSERT INTO document_path VALUES ('travel policy.md', 'd0000000-0000-4000-8000-000000000001');

INSERT INTO feedback VALUES (
    '019b7000000070008000000000000001a0', 'a0000000-0000-0000-0000-000000000001', 'a0000000-0000-0000-0000-000000000003',
    'dislike', 1767100060000, 'Which agency books train tickets?', 'Outdated.', '[]'
);

INSERT INTO inbox VALUES (
    'bb', '019b7000000070008000000000000002', 'a:3', 'a replica that is gone',
    '{"id":"2","place":{"service_url":"{cloud}/teams/","conversation":"a:3","room":"Personal","bot":"28:bot"},
      "sender":{"address":"29:3","id":"a0000000-0000-0000-0000-000000000003"},"locale":"English",
      "event":{"Message":{"text":"Which wifi is for visitors?","quoted":null,"is_targeted":false,"has_file":false}}}'
);

-- Answered, but the process died before the turn left the inbox. It must not be answered again.
INSERT INTO inbox VALUES (
    'cc', '019b7000000070008000000000000003', 'a:2', 'a replica that is gone',
    '{"id":"3","place":{"service_url":"{cloud}/teams/","conversation":"a:2","room":"Personal","bot":"28:bot"},
      "sender":{"address":"29:2","id":"a0000000-0000-0000-0000-000000000002"},"locale":"English",
      "event":{"Message":{"text":"Who is the merger partner?","quoted":null,"is_targeted":false,"has_file":false}}}'
);
INSERT INTO delivery VALUES (
    '019b7000000070008000000000000003a0', 1767100002000, 'none', 40, 'a0000000-0000-0000-0000-000000000002',
    'Who is the merger partner?', '3', 'a:2', 'a:2', '9', NULL, NULL, NULL, NULL, NULL,
    '{"front":"teams","route":"private","documents":[],"reasons":[],"amendments":[]}'
);

INSERT INTO source VALUES ('staff', NULL, 1767100000000, NULL);
