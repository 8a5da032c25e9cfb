// Morphs, skins and places the vertices of one primitive, as the media crate's `mesh/geometry.rs` does on the CPU.
// `mesh/animation_data.rs` there has the layout of the records.

// The vertices of a primitive: 3 for a triangle, and 1 for the vertices of lines and points.
override CORNERS: u32;

@group(0) @binding(0) var<storage> corners: array<u32>;
@group(0) @binding(1) var<storage> records: array<u32>;
@group(0) @binding(2) var<storage> joints: array<mat4x4f>;
@group(0) @binding(3) var<storage> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> vertices: array<f32>;

// Where each attribute starts within a vertex, and the rest within a record.
const NORMAL = 3u;
const TEXCOORD = 6u;
const TANGENT = 12u;
const VERTEX_WORDS = 18u;
const FLAGS = 18u;
const INFLUENCES = 21u;

struct Posed {
    record: u32,
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
    is_mirrored: bool,
}

fn number_at(word: u32) -> f32 {
    return bitcast<f32>(records[word]);
}

fn vector_at(word: u32) -> vec3f {
    return vec3f(number_at(word), number_at(word + 1), number_at(word + 2));
}

fn largest(v: vec3f) -> f32 {
    return max(abs(v.x), max(abs(v.y), abs(v.z)));
}

// Dividing by the largest component first keeps the squares of tiny numbers in range.
fn unit_or(v: vec3f, otherwise: vec3f) -> vec3f {
    let size = largest(v);
    if size < 1e-37 {
        return otherwise;
    }
    return normalize(v / size);
}

// The unit vector nearest to `direction` that is at right angles to `n`.
fn perpendicular(direction: vec3f, n: vec3f) -> vec3f {
    let along = unit_or(direction, vec3f(0));
    let remainder = along - n * dot(n, along);
    if length(remainder) > 1e-3 {
        return normalize(remainder);
    }
    let side = select(1.0, -1.0, n.z < 0);
    let a = -1 / (side + n.z);
    return vec3f(n.x * n.y * a, side + n.y * n.y * a, -n.y);
}

fn posed(record: u32) -> Posed {
    var position = vector_at(record);
    var normal = vector_at(record + NORMAL);
    var tangent = vector_at(record + TANGENT);
    var placing = mat4x4f();
    var word = record + INFLUENCES;
    for (var left = records[record + FLAGS + 1]; left > 0; left--) {
        placing += joints[records[word]] * number_at(word + 1);
        word += 2;
    }
    for (var left = records[record + FLAGS + 2]; left > 0; left--) {
        let weight = weights[records[word]];
        position += weight * vector_at(word + 1);
        normal += weight * vector_at(word + 4);
        tangent += weight * vector_at(word + 7);
        word += 10;
    }
    let scale = max(1e-37, largest(vec3f(largest(placing[0].xyz), largest(placing[1].xyz), largest(placing[2].xyz))));
    let axes = mat3x3f(placing[0].xyz, placing[1].xyz, placing[2].xyz) * (1 / scale);
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let is_mirrored = dot(axes[0], cofactors[0]) < 0;
    let side = select(1.0, -1.0, is_mirrored);
    normal = unit_or(cofactors * normal * side, unit_or(normal, vec3f(0, 0, 1)));
    let placed_tangent = vec4f(perpendicular(axes * tangent, normal), side * number_at(record + TANGENT + 3));
    return Posed(record, (placing * vec4f(position, 1)).xyz, normal, placed_tangent, is_mirrored);
}

// The tangent that follows from a flat triangle's texture coordinates.
fn flat_tangent(triangle: array<Posed, 3>, normal: vec3f) -> vec4f {
    let origin = vector_at(triangle[0].record + TEXCOORD).xy;
    let first = vector_at(triangle[1].record + TEXCOORD).xy - origin;
    let second = vector_at(triangle[2].record + TEXCOORD).xy - origin;
    let edges = mat2x3f(triangle[1].position - triangle[0].position, triangle[2].position - triangle[0].position);
    let winding = sign(first.x * second.y - first.y * second.x);
    let tangent = perpendicular(edges * vec2f(second.y, -first.y) * winding, normal);
    let along_v = edges * vec2f(-second.x, first.x) * winding;
    return vec4f(tangent, select(1.0, -1.0, dot(cross(normal, tangent), along_v) < 0));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x * CORNERS;
    if first >= arrayLength(&corners) {
        return;
    }
    var primitive: array<Posed, 3>;
    for (var corner = 0u; corner < CORNERS; corner++) {
        primitive[corner] = posed(corners[first + corner]);
    }
    if CORNERS == 3 && primitive[0].is_mirrored {
        primitive = array(primitive[0], primitive[2], primitive[1]);
    }
    let flags = records[primitive[0].record + FLAGS];
    let origin = primitive[0].position;
    let edges = array(unit_or(primitive[1].position - origin, vec3f(0)), unit_or(primitive[2].position - origin, vec3f(0)));
    for (var corner = 0u; corner < CORNERS; corner++) {
        var vertex = primitive[corner];
        if (flags & 1) == 0 && CORNERS == 3 {
            vertex.normal = unit_or(cross(edges[0], edges[1]), vec3f(0, 0, 1));
            let own_tangent = vec4f(perpendicular(vertex.tangent.xyz, vertex.normal), vertex.tangent.w);
            vertex.tangent = select(flat_tangent(primitive, vertex.normal), own_tangent, (flags & 2) != 0);
        } else if (flags & 1) == 0 {
            vertex.normal = vec3f(0, 0, 1);
            vertex.tangent = vec4f(1, 0, 0, 1);
        }
        let start = (first + corner) * VERTEX_WORDS;
        for (var word = 0u; word < VERTEX_WORDS; word++) {
            vertices[start + word] = number_at(vertex.record + word);
        }
        for (var axis = 0u; axis < 3; axis++) {
            vertices[start + axis] = vertex.position[axis];
            vertices[start + NORMAL + axis] = vertex.normal[axis];
            vertices[start + TANGENT + axis] = vertex.tangent[axis];
        }
        vertices[start + TANGENT + 3] = vertex.tangent.w;
    }
}
