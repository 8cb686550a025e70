import jsep from "jsep";
import type { Plugin } from "#plugin-api";

type Operation = (...operands: number[]) => number;

const OPERATORS = new Map<string, (a: number, b: number) => number>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
  ["%", (a, b) => a % b],
  ["**", (a, b) => a ** b],
]);

const FUNCTION_NAMES = "sqrt cbrt abs floor ceil min max pow exp log log2 log10 sin cos tan asin acos atan";
const FUNCTIONS = new Map<unknown, Operation>([
  ...FUNCTION_NAMES.split(" ").map((name): [string, Operation] => [name, Math[name as "max"]]),
  ["ln", Math.log],
  ["round", (value, digits = 0) => Math.round(value * 10 ** digits) / 10 ** digits],
]);
const CONSTANTS = new Map([
  ["pi", Math.PI],
  ["e", Math.E],
]);

function refuse(what: unknown): never {
  throw new Error(`Cannot calculate ${what}. Use only numbers, + - * / % ^ and functions such as sqrt.`);
}

function evaluate(expression: jsep.Expression): number {
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case "Literal":
      return typeof node.value === "number" ? node.value : refuse(node.raw);
    case "Identifier":
      return CONSTANTS.get(node.name.toLowerCase()) ?? refuse(node.name);
    case "UnaryExpression":
      return (OPERATORS.get(node.operator) ?? refuse(node.operator))(0, evaluate(node.argument));
    case "BinaryExpression": {
      const left = node.left as jsep.CoreExpression;
      // The parser reads -2^2 and (-2)^2 alike.
      if (node.operator === "**" && left.type === "UnaryExpression")
        refuse("a signed base; write pow(-2, 2) or -(2^2)");
      return (OPERATORS.get(node.operator) ?? refuse(node.operator))(evaluate(left), evaluate(node.right));
    }
    case "CallExpression": {
      const operation = FUNCTIONS.get(node.callee.name) ?? refuse(node.callee.name ?? "that call");
      const most = ["min", "max"].includes(String(node.callee.name))
        ? Infinity
        : node.callee.name === "round"
          ? 2
          : operation.length;
      if (node.arguments.length > most) refuse(`${node.callee.name} with ${node.arguments.length} arguments`);
      return operation(...node.arguments.map(evaluate));
    }
    default:
      return refuse("that");
  }
}

function calculate(expression: string): string {
  const value = evaluate(jsep(expression.replaceAll("^", "**").replaceAll("×", "*").replaceAll("÷", "/")));
  if (!Number.isFinite(value)) throw new Error(`${expression} has no finite value.`);
  if (Number.isSafeInteger(value)) return String(value);
  // Fifteen digits are all that a double is sure of, and 0.1 + 0.2 comes out as 0.3.
  const rounded = Number(value.toPrecision(15));
  return Number.isInteger(value) ? `about ${rounded.toExponential()}` : String(rounded);
}

/** Gives the model a `calculate` tool. The expression is parsed, never run as code. */
export function calculator(): Plugin {
  return {
    name: "calculator",
    tools: [
      {
        name: "calculate",
        description: "Calculate a math expression: add, subtract, multiply, divide, power, square root.",
        inputSchema: {
          type: "object",
          properties: { expression: { type: "string", description: "Such as (2 + 3) * sqrt(16)" } },
          required: ["expression"],
        },
        annotations: { readOnlyHint: true },
        run: ({ expression }) => calculate(expression),
      },
    ],
  };
}
