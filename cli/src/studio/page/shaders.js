// Skinning from textures of matrices, and a gridded ground, with its boxes, that takes the characters' shadows.

/** Texels to a row, in those textures. */
export const ROW = 1024;
/** As many as `crowd.rs` sends. */
export const MOST_COPIES = 144;
export const SKY = [0.16, 0.18, 0.225];

const HEAD = `#version 300 es
precision highp float;
precision highp int;
uniform mat4 view;
`;

export const SKIN = {
  vertex: `${HEAD}
    layout(location = 0) in vec3 position;
    layout(location = 1) in vec3 normal;
    layout(location = 2) in uvec4 firstInfluences;
    layout(location = 3) in uvec4 lastInfluences;
    layout(location = 4) in vec4 firstWeights;
    layout(location = 5) in vec4 lastWeights;
    uniform highp sampler2D joints, bindings;
    uniform int jointCount;
    uniform vec3 colors[${MOST_COPIES}];
    out vec3 facing, color, place;

    vec4 texel(highp sampler2D from, int at) { return texelFetch(from, ivec2(at % ${ROW}, at / ${ROW}), 0); }
    mat4 rows(highp sampler2D from, int at) { return mat4(texel(from, at), texel(from, at + 1), texel(from, at + 2), 0, 0, 0, 1); }

    mat4 blend(uvec4 influences, vec4 weights) {
      mat4 skin = mat4(0);
      for (int slot = 0; slot < 4; slot++) {
        if (weights[slot] == 0.0) continue;
        int at = int(influences[slot]) * 4, joint = int(texel(bindings, at + 3).x);
        mat4 moved = joint < 0 ? mat4(1) : rows(joints, (gl_InstanceID * jointCount + joint) * 3);
        skin += rows(bindings, at) * moved * weights[slot];
      }
      return skin;
    }

    void main() {
      mat4 skin = blend(firstInfluences, firstWeights);
      if (lastWeights != vec4(0)) skin += blend(lastInfluences, lastWeights);
      place = (vec4(position, 1) * skin).xyz;
      facing = normal * mat3(skin);
      color = colors[gl_InstanceID];
      gl_Position = view * vec4(place, 1);
    }`,
  fragment: `${HEAD}
    in vec3 facing, color, place;
    uniform vec3 sun, back;
    out vec4 pixel;

    void main() {
      vec3 plane = cross(dFdx(place), dFdy(place));
      vec3 normal = normalize(dot(facing, facing) > 0.0 ? facing * sign(dot(facing, plane) + 1e-30) : plane);
      float key = max(dot(normal, sun), 0.0), fill = max(dot(normal, back), 0.0);
      vec3 light = vec3(1.0, 0.95, 0.86) * key * 0.72 + vec3(0.16, 0.19, 0.25) * (0.75 + 0.45 * normal.y) + fill * 0.2;
      pixel = vec4(pow(color * light + vec3(0.03, 0.05, 0.08) * pow(1.0 - fill, 3.0), vec3(1.0 / 2.2)), 1);
    }`,
};

export const GROUND = {
  vertex: `${HEAD}
    layout(location = 0) in vec3 position;
    uniform vec3 focus;
    uniform float reach, tile;
    uniform bool isBox;
    uniform vec4 moved;
    out vec3 place;

    void main() {
      // Tiles lie three by three around the focus. Only a level floor moves, so its height and its grid show all of that.
      vec2 corner = (round(focus.xz / max(tile, 1.0)) + vec2(gl_InstanceID % 3 - 1, gl_InstanceID / 3 - 1)) * tile;
      vec2 at = tile > 0.0 ? corner + position.xz : vec2(focus.x + position.x * reach, position.z);
      place = isBox ? position : vec3(at.x, position.y + moved.y, at.y);
      gl_Position = view * vec4(place, 1);
    }`,
  fragment: `${HEAD}
    in vec3 place;
    uniform vec3 focus, sun;
    uniform float reach, square;
    uniform bool isBox;
    uniform vec4 moved;
    uniform mat4 sunView;
    uniform highp sampler2DShadow shadow;
    out vec4 pixel;

    float grid(float size) {
      mat2 unturn = mat2(cos(moved.w), sin(moved.w), -sin(moved.w), cos(moved.w));
      vec2 at = unturn * (place.xz - moved.xz) / size, width = fwidth(at) + 1e-6, away = abs(fract(at + 0.5) - 0.5) / width;
      return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - min(max(width.x, width.y) * 4.0, 1.0));
    }

    void main() {
      vec3 normal = normalize(cross(dFdx(place), dFdy(place))), seen = (sunView * vec4(place, 1)).xyz * 0.5 + 0.5;
      float lit = any(greaterThan(abs(seen - 0.5), vec3(0.5))) ? 1.0 : texture(shadow, seen);
      vec3 color = vec3(0.27, 0.3, 0.36) + 0.11 * grid(square) + 0.04 * grid(square / 4.0);
      // Height shows as tone, so that steps can be told apart from above.
      color += 0.035 - 0.035 * cos((place.y - moved.y) * 20.0);
      if (isBox) color = vec3(0.6, 0.5, 0.36) + 0.08 * grid(square) * step(0.5, normal.y);
      color *= (0.55 + 0.55 * max(dot(normal, sun), 0.0)) * (0.66 + 0.34 * lit);
      pixel = vec4(mix(color, vec3(${SKY}), smoothstep(0.1, 1.0, distance(place.xz, focus.xz) / reach)), 1);
    }`,
};
