// Short texts with the fields that they hold. A model wrote them. Null means that the text does not say.

export const FIELDS: [schema: string, texts: [text: string, ...wanted: (string | number | boolean | null)[]][]][] = [
  [
    "order_id int, amount number, city",
    [
      ["Order 5531 came to Leeds with a broken lid, I paid 24.90", 5531, 24.9, "Leeds"],
      ["where is #88120? It should be in Porto by now", 88120, null, "Porto"],
      ["You took $140 from my card twice.", null, 140, null],
      ["Bestellung 7702 über 19,50 Euro ist in Graz angekommen", 7702, 19.5, "Graz"],
      ["please cancel my order no. 315", 315, null, null],
      ["Do you deliver to Tromsø?", null, null, "Tromsø"],
      ["refund of 1,250.00 for order 9004 has not arrived", 9004, 1250, null],
      ["I moved to Lyon, send order 61 there", 61, null, "Lyon"],
      ["El pedido 4410 costó 8 euros", 4410, 8, null],
      ["Thanks, all good!", null, null, null],
    ],
  ],
  [
    "guests int, nights int, room",
    [
      ["We are 4 and would like the suite for 3 nights", 4, 3, "suite"],
      ["A single for two nights, just me", 1, 2, "single"],
      ["Is the loft free in May?", null, null, "loft"],
      ["Booking for 12 people, 1 night", 12, 1, null],
      ["Nous serons 2 pour 5 nuits", 2, 5, null],
      ["staying 10 nights in the cabin", null, 10, "cabin"],
      ["Six of us need the dormitory", 6, null, "dormitory"],
      ["3 guests, studio, 7 nights", 3, 7, "studio"],
      ["Can I extend to 4 nights?", null, 4, null],
      ["Do you have parking?", null, null, null],
    ],
  ],
  [
    "host, port int, error_code int",
    [
      ["db1.example.org refused the connection on port 5432", "db1.example.org", 5432, null],
      ["got a 502 from api.example.org", "api.example.org", null, 502],
      ["cache.example.net:6379 timed out with error 110", "cache.example.net", 6379, 110],
      ["port 8080 is already in use", null, 8080, null],
      ["the upload failed with code 413", null, null, 413],
      ["ssh to build.example.org on 2222 hangs", "build.example.org", 2222, null],
      ["mail.example.com answered 550 on port 25", "mail.example.com", 25, 550],
      ["cannot resolve files.example.org", "files.example.org", null, null],
      ["Fehler 403 bei shop.example.de", "shop.example.de", null, 403],
      ["everything is slow today", null, null, null],
    ],
  ],
];
