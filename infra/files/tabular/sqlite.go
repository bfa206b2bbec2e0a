package tabular

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/ioutil"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"
)

// sqliteMemory is all that SQLite may use. It runs within that one block, whatever the file holds.
const sqliteMemory = 64 << 20

// loadSQLite reads the stored columns of ordinary tables. Views, virtual tables and
// generated columns would run the file's own SQL, so they are left alone.
func (l *loader) loadSQLite(content []byte) (err error) {
	name := rand.Text()
	readervfs.Create(name, ioutil.NewSizeReaderAt(bytes.NewReader(content)))
	defer readervfs.Delete(name)
	// The library panics when it runs out of its memory.
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(l.ctx, sqliteMemory), "file:"+name+"?vfs=reader&immutable=1")
	if err != nil {
		return l.sqliteFailure(err)
	}
	defer db.Close()
	db.SetInterrupt(l.ctx)

	const writeVersion, walMode = 18, 2
	if len(content) > writeVersion && content[writeVersion] == walMode {
		l.file.Warnings = append(l.file.Warnings, "The database keeps its newest changes in a separate -wal file. If its program was running when it was copied, they are missing.")
	}
	var tables []string
	err = l.query(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND sql LIKE 'CREATE TABLE%' LIMIT "+strconv.Itoa(maxTables+1), func(row []string) error {
		tables = append(tables, row[0])
		return nil
	})
	for i := 0; err == nil && i < len(tables); i++ {
		err = l.loadSQLiteTable(db, tables[i])
	}
	return err
}

func (l *loader) loadSQLiteTable(db *sqlite3.Conn, name string) error {
	table, err := l.newTable(SQLite, name)
	if err != nil {
		return err
	}
	var headings, columns []string
	// Unlike table_xinfo, table_info leaves out generated columns.
	err = l.query(db, "PRAGMA table_info("+sqlite3.QuoteIdentifier(name)+")", func(row []string) error {
		headings, columns = append(headings, row[1]), append(columns, sqlite3.QuoteIdentifier(row[1]))
		return nil
	})
	if err != nil || len(columns) == 0 {
		return err
	}
	if err := l.add(table, 0, headings); err != nil {
		return err
	}
	line := 0
	return l.query(db, "SELECT "+strings.Join(columns, ", ")+" FROM "+sqlite3.QuoteIdentifier(name)+" NOT INDEXED", func(row []string) error {
		line++
		return l.add(table, line, row)
	})
}

func (l *loader) query(db *sqlite3.Conn, sql string, each func(row []string) error) error {
	statement, _, err := db.Prepare(sql)
	if err != nil {
		return l.sqliteFailure(err)
	}
	defer statement.Close()
	row := make([]string, statement.ColumnCount())
	for statement.Step() {
		size := 0
		for i := range row {
			switch statement.ColumnType(i) {
			case sqlite3.FLOAT:
				row[i] = floatText(statement.ColumnFloat(i))
			case sqlite3.INTEGER, sqlite3.TEXT:
				row[i] = statement.ColumnText(i)
			default:
				row[i] = ""
				size += len(statement.ColumnRawBlob(i))
			}
			size += len(row[i])
		}
		// A column's default is stored once and read for every row.
		if err := l.reserve(uint64(size), MaxBytes); err != nil {
			return err
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return l.sqliteFailure(statement.Err())
}

func (l *loader) sqliteFailure(err error) error {
	if err == nil || l.ctx.Err() != nil {
		return l.ctx.Err()
	}
	return damaged(err)
}
