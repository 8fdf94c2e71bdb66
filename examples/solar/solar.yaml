# meshkiln view examples/solar/solar.yaml
# An orbit is an empty entity that spins, and carries its children round.
meshkiln: 1
background: black
ambient: 0.04
duration: 12

materials:
  star: {shader: sun.glsl, color: "#ffb030"}
  rock: {color: "#b0a89c", roughness: 0.9}
  ocean: {color: "#3474d4", roughness: 0.35}
  rust: {color: "#d0623a", roughness: 0.9}
  gas:
    shader: bands.glsl
    color: "#e8d0a0"
    values: {band_color: "#b07848", band_count: 7}

prefabs:
  planet:
    shape: sphere
    material: rock
    spin: [0, 90, 0]
  moon_orbit:
    spin: [0, 150, 0]
    children:
      - {name: moon, prefab: planet, position: [1, 0, 0], scale: 0.28}

entities:
  - name: overview
    camera: {fov: 38}
    position: [0, 9, 22]
    look_at: [0, -1, 0]

  - name: stars
    shape: cube
    scale: 400
    material: {shader: skybox.glsl, color: black}

  - name: sun
    shape: sphere
    scale: 3.2
    material: star
    light: {type: point, color: "#fff4e0", intensity: 1.5, reach: 30}

  - name: mercury orbit
    rotation: [0, 150, 0]
    spin: [0, 90, 0]
    children:
      - {name: mercury, prefab: planet, position: [2.8, 0, 0], scale: 0.45}

  - name: earth orbit
    rotation: [0, 20, 0]
    spin: [0, 60, 0]
    children:
      - name: earth
        prefab: planet
        material: ocean
        position: [5, 0, 0]
        rotation: [0, 0, 23]
        children:
          - prefab: moon_orbit
      - name: from earth
        camera: {fov: 50}
        position: [6.5, 1, 2.5]
        look_at: [3, 0, 0]

  - name: mars orbit
    rotation: [0, 215, 0]
    spin: [0, 30, 0]
    children:
      - {name: mars, prefab: planet, material: rust, position: [7.2, 0, 0], scale: 0.7}

  - name: saturn orbit
    rotation: [0, 140, 0]
    spin: [0, 30, 0]
    children:
      - name: saturn
        prefab: planet
        material: gas
        position: [10.5, 0, 0]
        rotation: [-25, 0, 0]
        scale: 2
        children:
          - name: rings
            shape: torus
            scale: [2.2, 0.02, 2.2]
            material: {color: "#d8c8a0", emissive: "#403828", opacity: 0.7}
