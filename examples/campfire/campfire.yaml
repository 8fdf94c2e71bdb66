# meshkiln view examples/campfire/campfire.yaml
# One model, loaded once, in four roles.
meshkiln: 1
sky: {top: "#27346a", horizon: "#f0a070", bottom: "#403040"}
ambient: "#8a86a0"
duration: 8

prefabs:
  ember:
    model: ../ember/ember.dae
    clip: idle
  log:
    shape: cylinder
    scale: [0.1, 0.6, 0.1]
    position: [0, 0.07, 0]
    material: {color: "#5a3820"}

entities:
  - camera: {fov: 40}
    position: [0, 1.7, 5.2]
    look_at: [0, 0.7, 0]

  - light: {type: sun, color: "#ffd8b0", intensity: 0.8}
    position: [-4, 3, 3]

  - name: ground
    shape: plane
    scale: 200
    material: {color: "#5f8048", roughness: 1}

  - name: fire
    children:
      - {prefab: log, rotation: [90, 30, 0]}
      - {prefab: log, rotation: [90, 120, 0]}
      - name: flame
        shape: cone
        position: [0, 0.35, 0]
        scale: [0.3, 0.5, 0.3]
        material: {color: "#ff9020", unlit: true}
      - light: {color: "#ff9040", intensity: 1.5, reach: 1}
        position: [0, 0.7, 0]

  - {name: host, prefab: ember, clip: wave, position: [0, 0, -1.3]}

  - name: statue
    prefab: ember
    clip: wave
    speed: 0
    offset: 0.8
    material: {color: "#e0b050", metallic: 1, roughness: 0.35}
    position: [-1.4, 0, -0.3]
    rotation: [0, 40, 0]

  - name: cartoon
    prefab: ember
    shader: toon.glsl
    offset: 0.5
    position: [1.4, 0, -0.3]
    rotation: [0, -40, 0]

  - name: path
    rotation: [0, -75, 0]
    spin: [0, 45, 0]
    children:
      - {name: walker, prefab: ember, clip: walk, speed: 1.5, position: [0, 0, 2], rotation: [0, 90, 0]}
