# Builds this working tree: spack -e spack install --test root
spack:
  repos:
    sporos: spack_repo/sporos
  develop:
    sporos:
      spec: sporos@main
      path: ..
  specs:
    - sporos@main
  concretizer:
    unify: true
  view: true
