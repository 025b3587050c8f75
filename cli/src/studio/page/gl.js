// Draws the meshes, the ground and the boxes with WebGL 2.

import { SUN, sunView } from "./camera.js";
import { bytes, floats } from "./link.js";
import { GROUND, ROW, SKIN, SKY } from "./shaders.js";

const SHADOW_SIZE = 1024;
/** Texture units. */
const [JOINTS, BINDINGS, SHADOW] = [0, 1, 2];

/**
 * @typedef {object} Shape
 * @property {WebGLVertexArrayObject} array
 * @property {WebGLBuffer[]} buffers Its positions and its normals come first.
 * @property {WebGLTexture} bindings
 * @property {number} corners
 * @property {Vec3} color
 * @property {Float32Array[]} rest Its positions and its normals.
 * @property {{rest: number, weight: number, vertices: Uint32Array, moves: Float32Array}[]} morphs
 */

/** Without one, smoothing edges takes the processor from the runtime. */
export function hasGraphicsCard() {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  return gl !== null && !/swiftshader|llvmpipe/i.test(info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : "");
}

export class Painter {
  /** @type {Shape[]} */
  shapes = [];
  groundCorners = 0;
  groundTile = 0;
  jointCount = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.skin = this.program(SKIN);
    this.ground = this.program(GROUND);
    this.groundArray = gl.createVertexArray();
    this.groundBuffer = gl.createBuffer();
    this.boxArray = gl.createVertexArray();
    this.boxBuffer = gl.createBuffer();
    this.joints = gl.createTexture();
    const depths = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + SHADOW);
    gl.bindTexture(gl.TEXTURE_2D, depths);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadow = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadow);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
    gl.enable(gl.DEPTH_TEST);
  }

  /** Gives a function that starts using it, which gives one that finds its uniforms. @param {typeof SKIN} sources */
  program({ vertex, fragment }) {
    const [gl, program] = [this.gl, this.gl.createProgram()];
    [vertex, fragment].forEach((source, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(String(gl.getShaderInfoLog(shader)));
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    return () => {
      gl.useProgram(program);
      return (/** @type {string} */ name) => gl.getUniformLocation(program, name);
    };
  }

  /** @param {number} unit @param {WebGLTexture} texture @param {Float32Array} numbers */
  upload(unit, texture, numbers) {
    const [gl, rows] = [this.gl, Math.max(1, Math.ceil(numbers.length / 4 / ROW))];
    const padded = new Float32Array(rows * ROW * 4);
    padded.set(numbers);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, ROW, rows, 0, gl.RGBA, gl.FLOAT, padded);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    return texture;
  }

  /** @param {number} index @param {number} size @param {Float32Array | Uint16Array} numbers */
  attribute(index, size, numbers, buffer = this.gl.createBuffer()) {
    const gl = this.gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(index);
    if (numbers instanceof Uint16Array) gl.vertexAttribIPointer(index, size, gl.UNSIGNED_SHORT, 0, 0);
    else gl.vertexAttribPointer(index, size, gl.FLOAT, false, 0, 0);
    return buffer;
  }

  /** @param {Model} model */
  load(model) {
    const gl = this.gl;
    for (const shape of this.shapes) {
      shape.buffers.forEach((buffer) => gl.deleteBuffer(buffer));
      gl.deleteVertexArray(shape.array);
      gl.deleteTexture(shape.bindings);
    }
    this.shapes = model.meshes.map((mesh) => this.shape(mesh));
    this.jointCount = model.joints.length;

    const corners = floats(model.ground);
    gl.bindVertexArray(this.groundArray);
    this.attribute(0, 3, corners, this.groundBuffer);
    [this.groundCorners, this.groundTile] = [corners.length / 3, model.tile ?? 0];
  }

  /** @param {Mesh} mesh @returns {Shape} */
  shape(mesh) {
    const gl = this.gl;
    const [array, indices, triangles] = [gl.createVertexArray(), gl.createBuffer(), bytes(mesh.triangles)];
    const rest = [floats(mesh.positions), floats(mesh.normals)];
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);
    const buffers = [
      ...rest.map((numbers, index) => this.attribute(index, 3, numbers)),
      ...mesh.influences.map((set, index) => this.attribute(2 + index, 4, new Uint16Array(bytes(set)))),
      ...mesh.weights.map((set, index) => this.attribute(4 + index, 4, floats(set))),
      indices,
    ];
    const morphs = mesh.morphs.map((it) => ({ rest: it.rest, weight: 0, vertices: new Uint32Array(bytes(it.vertices)), moves: floats(it.moves) }));
    const bindings = this.upload(BINDINGS, gl.createTexture(), floats(mesh.bindings));
    return { array, buffers, bindings, corners: triangles.byteLength / 4, color: mesh.color, rest, morphs };
  }

  /** @param {Shape} shape @param {number[]} weights */
  morph(shape, weights) {
    if (shape.morphs.every((morph, index) => morph.weight === (weights[index] ?? morph.rest))) return;
    shape.morphs.forEach((morph, index) => (morph.weight = weights[index] ?? morph.rest));
    this.gl.bindVertexArray(shape.array);
    shape.rest.forEach((rest, which) => {
      const moved = rest.slice();
      for (const { weight, vertices, moves } of shape.morphs.filter((morph) => morph.weight !== 0)) {
        vertices.forEach((vertex, index) => {
          for (let axis = 0; axis < 3; axis++) moved[vertex * 3 + axis] += moves[index * 6 + which * 3 + axis] * weight;
        });
      }
      this.attribute(which, 3, moved, shape.buffers[which]);
    });
  }

  /** @param {Scene} scene @param {Float32Array} view @param {Vec3} back */
  drawShapes({ tints }, view, back) {
    const [gl, uniform] = [this.gl, this.skin()];
    gl.uniformMatrix4fv(uniform("view"), false, view);
    gl.uniform3fv(uniform("sun"), SUN);
    gl.uniform3fv(uniform("back"), back);
    gl.uniform1i(uniform("joints"), JOINTS);
    gl.uniform1i(uniform("bindings"), BINDINGS);
    gl.uniform1i(uniform("jointCount"), this.jointCount);
    gl.activeTexture(gl.TEXTURE0 + BINDINGS);
    for (const shape of tints?.length === 0 ? [] : this.shapes) {
      gl.uniform3fv(uniform("colors"), tints?.flat() ?? shape.color);
      gl.bindTexture(gl.TEXTURE_2D, shape.bindings);
      gl.bindVertexArray(shape.array);
      gl.drawElementsInstanced(gl.TRIANGLES, shape.corners, gl.UNSIGNED_INT, 0, tints?.length ?? 1);
    }
  }

  /** @param {Scene} scene @param {Float32Array} view @param {Vec3} back @param {number} size @param {{mesh: boolean, ground: boolean}} shown */
  draw(scene, view, back, size, shown) {
    const [gl, light] = [this.gl, sunView(scene.focus, scene.reach * 1.2)];
    let first = 0;
    for (const shape of this.shapes) this.morph(shape, scene.morphs.slice(first, (first += shape.morphs.length)));
    this.upload(JOINTS, this.joints, scene.joints);

    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadow);
    gl.viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    if (shown.mesh) this.drawShapes(scene, light, back);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(SKY[0], SKY[1], SKY[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (shown.mesh) this.drawShapes(scene, view, back);
    if (!shown.ground) return;

    const uniform = this.ground();
    gl.uniformMatrix4fv(uniform("view"), false, view);
    gl.uniformMatrix4fv(uniform("sunView"), false, light);
    gl.uniform3fv(uniform("focus"), scene.focus);
    gl.uniform3fv(uniform("sun"), SUN);
    gl.uniform1f(uniform("reach"), Math.min(Math.max(size * 8, scene.reach * 3), this.groundTile || Infinity));
    gl.uniform1f(uniform("tile"), this.groundTile);
    gl.uniform4fv(uniform("moved"), scene.ground);
    gl.uniform1f(uniform("square"), 10 ** Math.round(Math.log10(size / 2)));
    gl.uniform1i(uniform("shadow"), SHADOW);
    gl.uniform1i(uniform("isBox"), 0);
    gl.bindVertexArray(this.groundArray);
    gl.drawArraysInstanced(gl.TRIANGLES, 0, this.groundCorners, this.groundTile ? 9 : 1);
    if (scene.boxes.length === 0) return;

    gl.uniform1i(uniform("isBox"), 1);
    gl.bindVertexArray(this.boxArray);
    this.attribute(0, 3, scene.boxes, this.boxBuffer);
    gl.drawArrays(gl.TRIANGLES, 0, scene.boxes.length / 3);
  }
}
