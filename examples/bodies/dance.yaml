# meshkiln view examples/bodies/dance.yaml
# One BVH clip on four bodies, with no joint map. tools/make_bodies.py writes the clip and three of them.
meshkiln: 1
background: "#e8e4dc"
ambient: "#a0a0a8"
duration: 1.6

entities:
  - camera: {fov: 22}
    position: [1.2, 1.7, 6.4]
    look_at: [0, 0.95, 0]

  - light: {type: sun, intensity: 0.9}
    position: [2, 4, 4]

  - {shape: plane, scale: 200, material: {color: "#e8e4dc", roughness: 1}}

  - {model: [sprout.gltf, dance.bvh], clip: dance, position: [-2.1, 0, 0]}
  - {model: [stilts.gltf, dance.bvh], clip: dance, position: [-0.9, 0, 0]}
  - {model: [brute.gltf, dance.bvh], clip: dance, position: [0.8, 0, 0]}
  - {model: [../ember/ember.dae, dance.bvh], clip: dance, position: [2.15, 0, 0]}
