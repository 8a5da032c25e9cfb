// Finds the pass nodes that must run. A node with the same uniforms and inputs as in its last run would draw the same.
//
// A generation is a number that stands for the contents of a target or a resource.

import { areEqual } from "../numbers.js";
import { freshId } from "./image.js";

export class ChangeTracker {
  /** @type {Map<PassNode, { uniforms: Uint32Array, reads: number[], drawnOver: number[], result: number }>} */
  lastRuns = new Map();

  /** @param {Plan} plan */
  constructor(plan) {
    /** The generation that each target holds now. */
    this.current = plan.targets.map(freshId);
  }

  /** Call this when something other than a pass node has written to the targets. */
  forget() {
    this.current = this.current.map(freshId);
  }

  /**
   * The nodes among `due` that the caller must now run.
   * @param {PassNode[]} due
   * @param {Uint32Array} allUniforms
   * @param {(resource: number) => number} generationOf
   */
  toRun(due, allUniforms, generationOf) {
    const wanted = [...this.current];
    for (const node of due) {
      const reads = node.reads.map((read) => ("target" in read ? wanted[read.target] : generationOf(read.resource)));
      const drawnOver = node.keeps.map((target) => wanted[target]);
      const ends = node.blocks.flatMap(({ offset, stride }) => [offset / 4, (offset + node.layers * stride) / 4]);
      const uniforms = allUniforms.subarray(ends[0] ?? 0, ends.at(-1) ?? 0);
      let run = this.lastRuns.get(node);
      const isOverOwnResult = node.isIdempotent && drawnOver.every((generation) => generation === run?.result);
      const isOverSame = isOverOwnResult || areEqual(drawnOver, run?.drawnOver ?? []);
      if (!run || !isOverSame || !areEqual(reads, run.reads) || !areEqual(uniforms, run.uniforms)) {
        run = { uniforms: uniforms.slice(), reads, drawnOver, result: freshId() };
        this.lastRuns.set(node, run);
      }
      for (const target of node.writes) wanted[target] = run.result;
    }
    const running = this.writersOfStale(due, wanted);
    this.current = wanted;
    return due.filter((node) => running.has(node));
  }

  /**
   * The nodes that write one target run all together or not at all. A node that runs also needs each target that it reads
   * to be drawn again, if a later node has since overwritten that target.
   * @param {PassNode[]} due
   * @param {number[]} wanted
   */
  writersOfStale(due, wanted) {
    const isStale = this.current.map((generation, target) => generation !== wanted[target]);
    /** @type {Set<PassNode>} */
    const running = new Set();
    for (let known = -1; known < running.size;) {
      known = running.size;
      for (const node of due) {
        if (running.has(node) || !node.writes.some((target) => isStale[target])) continue;
        running.add(node);
        for (const target of node.writes) isStale[target] = true;
        node.reads.forEach((read, index) => {
          if (!("target" in read)) return;
          isStale[read.target] ||= this.current[read.target] !== this.lastRuns.get(node)?.reads[index];
        });
      }
    }
    return running;
  }
}
