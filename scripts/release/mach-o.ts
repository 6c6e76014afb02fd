import { createHash } from 'node:crypto';

const MH_MAGIC_64 = 0xfeedfacf;
const HEADER_SIZE = 32;
const LC_CODE_SIGNATURE = 0x1d;
const CSMAGIC_EMBEDDED_SIGNATURE = 0xfade0cc0;
const CSMAGIC_CODEDIRECTORY = 0xfade0c02;
const CS_HASHTYPE_SHA256 = 2;

/** Why a Mach-O file's signature does not match its pages, if it does not. Linux has no `codesign --verify`. */
export function signatureFault(file: Buffer): string | undefined {
  try {
    if (file.readUInt32LE(0) !== MH_MAGIC_64) return 'it is not a 64-bit Mach-O file';
    const place = signaturePlace(file);
    if (!place) return 'it has no signature';
    if (place.offset + place.size !== file.length) return 'its signature is not at its end';
    const directory = sha256CodeDirectory(file.subarray(place.offset));
    if (!directory) return 'its signature has no SHA-256 code directory';
    return pageFault(file.subarray(0, place.offset), directory);
  } catch (error) {
    if (error instanceof RangeError) return 'it is cut short';
    throw error;
  }
}

function signaturePlace(file: Buffer): { offset: number; size: number } | undefined {
  let command = HEADER_SIZE;
  for (let left = file.readUInt32LE(16); left > 0; left--) {
    if (file.readUInt32LE(command) === LC_CODE_SIGNATURE) {
      return { offset: file.readUInt32LE(command + 8), size: file.readUInt32LE(command + 12) };
    }
    command += file.readUInt32LE(command + 4);
  }
  return undefined;
}

// Unlike the rest of the file, a signature is big-endian.
function sha256CodeDirectory(signature: Buffer): Buffer | undefined {
  if (signature.readUInt32BE(0) !== CSMAGIC_EMBEDDED_SIGNATURE) return undefined;
  for (let index = 0; index < signature.readUInt32BE(8); index++) {
    const blob = signature.subarray(signature.readUInt32BE(16 + index * 8));
    if (blob.readUInt32BE(0) === CSMAGIC_CODEDIRECTORY && blob.readUInt8(37) === CS_HASHTYPE_SHA256) return blob;
  }
  return undefined;
}

function pageFault(code: Buffer, directory: Buffer): string | undefined {
  const hashes = directory.subarray(directory.readUInt32BE(16));
  const pageCount = directory.readUInt32BE(28);
  const signedLength = directory.readUInt32BE(32);
  const pageSize = 2 ** directory.readUInt8(39);
  if (signedLength !== code.length || pageCount !== Math.ceil(code.length / pageSize)) {
    return 'its signature does not cover all of it';
  }
  for (let page = 0; page < pageCount; page++) {
    const digest = createHash('sha256')
      .update(code.subarray(page * pageSize, (page + 1) * pageSize))
      .digest();
    if (!digest.equals(hashes.subarray(page * 32, (page + 1) * 32))) return `page ${page} differs from its signature`;
  }
  return undefined;
}
