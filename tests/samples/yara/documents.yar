// Sort incoming files by what they are
rule Pdf_Invoice {
    meta:
        author = "Records office"
        revision = 4
    strings:
        $magic = "%PDF-1."
        $number = /INV-[0-9]{6}/
    condition:
        $magic at 0 and $number
}

rule Png_Image {
    strings:
        $header = { 89 50 4E 47 }
    condition:
        $header and filesize < 8MB
}

rule Zip_Archive { condition: uint16(0) == 0x4B50 }
rule Gzip_Stream { condition: uint16(0) == 0x8B1F }
rule Tiny_File { condition: filesize < 64 }
rule Huge_File { condition: filesize > 900MB }
