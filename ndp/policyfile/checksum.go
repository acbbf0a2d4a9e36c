package policyfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// The checksum is the file's last key: the SHA-256 of all that comes before its comma. White space
// between JSON's tokens does not count, so a file may be indented or get other line ends.
const checksumKey = `,"checksum":`

// seal adds the checksum to a JSON object without white space.
func seal(object []byte) []byte {
	body := object[:len(object)-1]
	return append(body, closing(body)...)
}

func closing(body []byte) []byte {
	return fmt.Appendf(nil, `%s"sha256:%x"}`, checksumKey, sha256.Sum256(body))
}

func isSealed(data []byte) bool {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return false
	}
	data = compact.Bytes()
	end := bytes.LastIndex(data, []byte(checksumKey))
	return end >= 0 && bytes.Equal(data[end:], closing(data[:end]))
}
