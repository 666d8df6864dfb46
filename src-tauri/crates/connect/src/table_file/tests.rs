use qd_manifest::Encoding;
use qd_model::fate::flow::Generation;

use super::{PreparedTable, TableFile};

const PLAIN: &str = "id,y,x\n007,1,0.5\nb,0,-2\n";

fn prepared(bytes: impl AsRef<[u8]>, generation: Generation) -> Result<PreparedTable, String> {
    let file = TableFile::read("t.csv", bytes.as_ref());
    file.and_then(|file| file.prepare("id", "y", generation)).map_err(|error| error.message)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        PLAIN,
        "id,y,x\r\n007,1,0.5\r\nb,0,-2",
        "id,y,x\r007,1,0.5\rb,0,-2\r",
        "id;y;x\n007;1;0,5\nb;0;-2\n",
        "sep=;\r\nid;y;x\r\n007;1;0.5\r\nb;0;-2\r\n",
        "id\ty\tx\n007\t1\t0.5\nb\t0\t-2\n",
        "\"id\",\"y\",\"x\"\n\"007\",\"1\",\"0,5\"\n\"b\",0,-2\n",
        "\n id , y, x,,\n,,,,\n007, 1 ,0.5,,\n\nb,0,-2,,\n\n",
        "id,y,x\n007,1.0,0.5\nb,0.0,-2\n",
        "y,x,id\n1,0.5,007\n0,-2,b\n",
    ];
    let encoded = [Encoding::Utf8WithBom, Encoding::Utf16Le].map(|encoding| encoding.encode(PLAIN));
    for bytes in saved.map(Vec::from).into_iter().chain(encoded) {
        let table = prepared(&bytes, Generation::V2).unwrap();
        assert_eq!((&*table.csv, table.rows, table.has_whole_labels), (PLAIN, 2, true), "{bytes:?}");
    }
}

#[test]
fn missing_values_are_counted_and_written_as_each_version_reads_them() {
    let [v1, v2] = [Generation::V1, Generation::V2].map(|it| prepared("id,y,x\na,0.5,\nb,1,#N/A\n", it).unwrap());
    assert_eq!([&*v1.csv, &*v2.csv], ["id,y,x\na,0.5,\nb,1,\n", "id,y,x\na,0.5,nan\nb,1,nan\n"]);
    assert_eq!((v2.missing_values, v2.has_whole_labels), (2, false));
}

#[test]
fn a_column_of_words_is_left_out_and_named() {
    let table = prepared("id,Remarks,y,x\n007,,1,0.5\nb,\"checked, twice\",0,-2\n", Generation::V2).unwrap();
    assert_eq!((&*table.csv, table.features, table.left_out), (PLAIN, 1, vec!["Remarks".to_owned()]));
}

#[test]
fn what_fate_would_misread_is_refused_with_its_line() {
    for (text, words) in [
        ("", "it is empty"),
        ("id,y,x\n", "no rows"),
        ("Patients\nid,y,x\na,1,2\n", "line 1 has one column only"),
        ("a,1,2\nb,0,3\n", "Add a header"),
        (",id,y\n0,a,1\n", "column 1 has no name"),
        ("id,y,y\na,1,2\n", "two columns are named `y`"),
        ("id;y;a,b\na;1;2\n", "column 3 holds a comma"),
        ("key,y,x\na,1,2\n", "no column `id`"),
        ("id,y,x\r\n\r\na,1,2\r\nb,1\r\n", "line 4 has 2 columns, but the header has 3"),
        ("id,y,x\na,1,2,5\n", "line 2 has 4 columns"),
        ("id,y,x\ra,1,2\r\ra,0,3\r", "lines 2 and 4 have the same id, `a`"),
        ("id,y,x\n,1,2\n", "the id on line 2 is empty"),
        ("id,y,x\n\"a,b\",1,2\n", "the id on line 2 holds a comma"),
        ("id,y,x\n1.10105E+17,1,2\n", "it was saved as a number"),
        ("id,y,x\n1e+05,1,2\n", "it was saved as a number"),
        ("id,y,x\na,1,2\nTotal:,1,2\n", "Remove the row of totals"),
        ("id,y,x\na,1,2\nTotal,1,2\n", "Remove the row of totals"),
        ("id,y,x\na,,2\n", "line 2 has no label"),
        ("id,y,x\n12.0,1,2\n", "without the `.0`"),
        ("id,y,x\na,yes,2\n", "`yes` on line 2, in the column `y`"),
        ("id,y,x\na,1,tall\nb,1,2\n", "`tall` on line 2, in the column `x`"),
        ("id,y,x\na,1,inf\nb,1,2\n", "not a plain number"),
        ("id,y,x\na,1,\"1,234\"\n", "may mark decimals or thousands"),
        ("id;y;x\na;1;0,5\nb;1;1.234\n", "line 2 has `0,5`, and line 3 has `1.234`"),
        ("PK\x03\x04", "Save the sheet as CSV"),
    ] {
        let message = prepared(text, Generation::V2).unwrap_err();
        assert!(message.starts_with("t.csv cannot be uploaded: ") && message.contains(words), "{text:?}: {message}");
    }
    assert!(prepared(b"id,y,x\n\xe9,1,2\n", Generation::V2).unwrap_err().contains("UTF-8"));
}
