objects: []
checkedCrds: {}
