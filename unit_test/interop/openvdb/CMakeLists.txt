# Tests of the openvdb component.
