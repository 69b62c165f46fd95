---
galaxy_info:
  namespace: joingate
  role_name: joingate
  author: The joingate maintainers
  description: joingate's sidecars, balancers and node-local pods
  license: That of joingate
  min_ansible_version: "2.14"
  platforms:
    - name: Debian
      versions: [bookworm]
dependencies: []
