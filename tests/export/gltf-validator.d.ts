// The part of the Khronos validator that is used here. Its package has no types.
declare module "gltf-validator" {
  interface Message {
    code: string;
    message: string;
    /** 0 is an error, 1 a warning, and the rest are remarks. */
    severity: number;
    pointer?: string;
  }
  export function validateBytes(data: Uint8Array): Promise<{ issues: { messages: Message[] } }>;
}
