// swift-tools-version: 6.0
import PackageDescription

#if os(macOS)
// scripts/apple builds it. In a release's tag, this line names the released archive and its checksum.
let library = Target.binaryTarget(name: "CRankle", path: "bindings/swift/CRankle.xcframework")
#else
// scripts/install puts the library where pkg-config finds it.
let library = Target.systemLibrary(name: "CRankle", path: "bindings/swift/Sources/CRankle", pkgConfig: "rankle")
#endif

let package = Package(
    name: "Rankle",
    platforms: [.iOS(.v13), .macOS(.v11)],
    products: [.library(name: "Rankle", targets: ["Rankle"])],
    targets: [
        library,
        .target(name: "Rankle", dependencies: ["CRankle"], path: "bindings/swift/Sources/Rankle"),
        .testTarget(name: "RankleTests", dependencies: ["Rankle"], path: "bindings/swift/Tests/RankleTests"),
    ]
)
